/* preprocess.h: puts PTX that has directives such as #include and #define through the C preprocessor.
 * Every line keeps its number: what a file includes stands on the line that includes it. */
#pragma once

#include "tools/support/file.h"

/* Leaves a text with no such directive as it is. */
bool source_preprocess(Task *task, File *source);
