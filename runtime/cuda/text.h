/* text.h: what an error's code means, for the driver and the runtime alike. */
#pragma once

/* The name serves for the codes that ptxvm never returns. It may be NULL, and then so is the text. */
const char *error_text(unsigned code, const char *name);
