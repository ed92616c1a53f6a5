/* functions.h: every lane function that the table of forms names. */
#pragma once

#include "vm/lanes/approximate.h"
#include "vm/lanes/bits.h"
#include "vm/lanes/compare.h"
#include "vm/lanes/convert.h"
#include "vm/lanes/floating.h"
#include "vm/lanes/half.h"
#include "vm/lanes/integer.h"
#include "vm/lanes/video.h"
