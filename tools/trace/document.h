/* document.h: a trace as JSON, for `--json` and for the page. docs/trace.md lists the fields. */
#pragma once

#include <json.h>

#include "tools/trace/trace.h"

/* It refers to the trace, which must outlive it. */
json_object *document_create(Task *task, const Trace *trace);
