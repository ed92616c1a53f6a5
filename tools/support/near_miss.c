#include "tools/support/near_miss.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_WORD = 63 };

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    unsigned char cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            int best = (int)(i + j);
            if (i > 0 && j > 0) {
                bool differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
                best = MIN(cost[i - 1][j - 1] + differs, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_length][b_length];
}

void near_miss_offer(NearMiss *near_miss, const char *name) {
    size_t typed_length = strlen(near_miss->typed), name_length = strlen(name);
    if (typed_length > LONGEST_WORD || name_length > LONGEST_WORD)
        return;
    size_t distance = edit_distance(near_miss->typed, typed_length, name, name_length);
    bool is_close = distance <= (MAX(typed_length, name_length) + 1) / 3;
    if (is_close && (!near_miss->best || distance < near_miss->distance)) {
        near_miss->best = name;
        near_miss->distance = distance;
    }
}

const char *near_miss_text(Task *task, const NearMiss *near_miss, const char *prefix) {
    return near_miss->best ? task_format(task, "; did you mean %s%s?", prefix, near_miss->best) : "";
}
