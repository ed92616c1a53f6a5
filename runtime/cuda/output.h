/* output.h: the explanations that the drop-ins write to the program's stderr. */
#pragma once

__attribute__((format(printf, 1, 2))) void output_explain(const char *format, ...);
