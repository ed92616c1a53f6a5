#pragma once
#include "vm/lanes/half.h"
