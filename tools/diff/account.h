/* account.h: tells where two sides part, to a person or as JSON. */
#pragma once

#include <json.h>

#include "tools/diff/parting.h"

void account_print(const Side sides[2], const Parting *parting);
/* With the task's problem in place of the sides, if it has one. */
json_object *account_create(Task *task, Status status, const Side *sides, int side_count, const Parting *parting);
