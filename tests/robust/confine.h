/* confine.h: keeps what an input asks for from reaching past the current folder.
 * Launches can name programs, libraries and files. This program's own definitions of the C library's functions refuse
 * those, for libptxvm too, as a host that denied permission would. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

extern _Atomic bool is_confined;
