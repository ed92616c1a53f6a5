/* capture.c: no capture can begin yet, so nothing is refused on account of one. */
#include "runtime/cuda/stream/capture.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

void frontier_free(Frontier *frontier) {}
void capture_forget_stream(Stream *stream) {}
CUresult capture_add_work(Stream *stream, const Work *work) {
    return CUDA_ERROR_NOT_SUPPORTED;
}
CUresult capture_record(Stream *stream, Frontier **frontier) {
    return CUDA_ERROR_NOT_SUPPORTED;
}
CUresult capture_refuse(Stream *stream, CUresult error) {
    return error;
}
CUresult capture_await(Stream *stream, const Frontier *frontier) {
    return CUDA_ERROR_NOT_SUPPORTED;
}
CUresult capture_refuse_event(const Frontier *frontier) {
    return CUDA_ERROR_CAPTURED_EVENT;
}
CUresult capture_check_legacy_use(const Context *context) {
    return CUDA_SUCCESS;
}
CUresult capture_check_context_wait(const Context *context) {
    return CUDA_SUCCESS;
}
CUresult captures_check_unsafe(void) {
    return CUDA_SUCCESS;
}
CUresult capture_check_unsafe_call(void) {
    return CUDA_SUCCESS;
}
CUresult graph_memory_capture(CUstream stream, size_t size, CUdeviceptr *address) {
    return CUDA_ERROR_NOT_SUPPORTED;
}
bool graph_memory_owns(CUdeviceptr address) {
    return false;
}
CUresult graph_memory_free(CUdeviceptr address, const CUstream *stream) {
    return CUDA_ERROR_INVALID_VALUE;
}
