/* words.h: a string as a set of words, with one space between them. */
#pragma once

#include "tools/support/task.h"

/* The list ends with NULL. Any run of `separators` parts two words. */
char **words_list(Task *task, const char *text, const char *separators);
/* Sorted, and each word once. */
const char *words_normalise(Task *task, const char *words);
bool words_have(const char *words, const char *word);
bool words_have_all(const char *words, const char *wanted);
size_t words_count(const char *words);
/* The same on every host. */
unsigned text_hash(const char *text);
