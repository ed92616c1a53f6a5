#include "tools/fuzz/kit/words.h"

#include <libiberty/hashtab.h>
#include <stdlib.h>

#include "tools/support/draft.h"
#include "tools/support/text.h"

char **words_list(Task *task, const char *text, const char *separators) {
    size_t length = strlen(text), count = 0;
    char **list = task_alloc(task, length / 2 + 2, sizeof *list), *rest = NULL;
    for (char *word = strtok_r(task_copy(task, text, length), separators, &rest); word;
         word = strtok_r(NULL, separators, &rest))
        list[count++] = word;
    return list;
}

static int word_compare(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

const char *words_normalise(Task *task, const char *words) {
    char **list = words_list(task, words, " \t\n");
    size_t count = 0;
    while (list[count])
        count++;
    qsort(list, count, sizeof *list, word_compare);
    Draft draft;
    FILE *out = draft_open(&draft);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || !text_equals(list[i], list[i - 1]))
            fprintf(out, "%s%s", i ? " " : "", list[i]);
    return draft_close(task, &draft);
}

static const char *word_next(const char *words) {
    words += strcspn(words, " ");
    return words + strspn(words, " ");
}

bool words_have(const char *words, const char *word) {
    size_t length = strcspn(word, " ");
    for (; *words; words = word_next(words))
        if (strncmp(words, word, length) == 0 && (words[length] == ' ' || !words[length]))
            return true;
    return false;
}

bool words_have_all(const char *words, const char *wanted) {
    for (; *wanted; wanted = word_next(wanted))
        if (!words_have(words, wanted))
            return false;
    return true;
}

size_t words_count(const char *words) {
    size_t count = 0;
    for (; *words; words = word_next(words))
        count++;
    return count;
}

unsigned text_hash(const char *text) {
    return iterative_hash(text, strlen(text), 0);
}
