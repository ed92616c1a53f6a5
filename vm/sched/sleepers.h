/* sleepers.h: asks Linux whether the other threads of this process can do anything unless one of ours wakes them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef bool ThreadFilter(const void *context, pid_t tid);

/* 0 unless every thread, but for the caller and those left out, sleeps with no time limit on a futex that is not
 * `held`: in a join, or at a lock or a condition. Two digests are equal if none of them has woken in between. */
uint64_t sleepers_digest(ThreadFilter *is_left_out, const void *context, const void *held);
