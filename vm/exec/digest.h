/* digest.h: 64-bit digests, for telling whether something has been seen before. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint64_t digest_word(uint64_t digest, uint64_t word) {
    digest = (digest ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    digest = (digest ^ digest >> 32) * UINT64_C(0xbf58476d1ce4e5b9);
    return (digest ^ digest >> 29) + 1;
}

static inline uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t size) {
    const char *rest = bytes;
    uint64_t word = 0;
    digest = digest_word(digest, size);
    for (; size >= sizeof word; size -= sizeof word, rest += sizeof word) {
        memcpy(&word, rest, sizeof word);
        digest = digest_word(digest, word);
    }
    if (size)
        memcpy(&word, rest, size);
    return digest_word(digest, word);
}
