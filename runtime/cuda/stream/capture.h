/* capture.h: stream capture, in which streams add nodes to a graph and run nothing.
 * - A call that is refused invalidates the capture, which then refuses all but its end.
 * - All need the stream lock, but for capture_spoil and capture_check_context_wait. */
#pragma once

#include "runtime/cuda/abi/graph_node.h"
#include "runtime/cuda/stream/stream.h"

/* A point in a capture: the nodes that whatever comes next depends on. It may outlive the capture. */
typedef struct Frontier Frontier;
void frontier_free(Frontier *frontier);

/* These take a stream that is being captured. */
CUresult capture_add_work(Stream *stream, const Work *work);
/* Fills in the fields of `parameters` that are results. */
CUresult capture_add_node(Stream *stream, CUgraphNodeParams *parameters);
CUresult capture_record(Stream *stream, Frontier **frontier);
/* Invalidates its capture, and returns `error`. */
CUresult capture_refuse(Stream *stream, CUresult error);

/* Makes any stream wait for a captured event, which draws it into the capture. */
CUresult capture_await(Stream *stream, const Frontier *frontier);
/* The error for asking whether a captured event has happened. */
CUresult capture_event_error(const Frontier *frontier);
/* The same, and it invalidates the capture. */
CUresult capture_refuse_event(const Frontier *frontier);
/* Invalidates the capture of the stream, if it has one, and returns `error`. */
CUresult capture_spoil(CUstream handle, CUresult error);
/* Invalidates the captures into the graph, and says so. */
CUresult capture_check_graph_use(CUgraph graph);
/* For a stream that is about to be destroyed. */
void capture_forget_stream(Stream *stream);

/* Each refuses what would wait for a captured stream, or what a capture's mode forbids. */
CUresult capture_check_legacy_use(const Context *context);
CUresult capture_check_context_wait(const Context *context);
CUresult captures_check_unsafe(void);
