/* advice.c: hints about managed memory. It never moves, so they are only checked, and kept for the program to read. */
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

#include "runtime/cuda/memory/location.h"
#include "runtime/cuda/memory/transfer.h"

enum { PAGE = 4096 };

/* A page has a word for each. A place is its type, with its id in the byte above. */
typedef enum Hint { HINT_READ_MOSTLY, HINT_PREFERRED, HINT_PREFETCHED, HINT_ACCESSORS, HINT_COUNT } Hint;
enum { ID_SHIFT = 8, HOST_ACCESSOR = DEVICE_LIMIT };

typedef struct Advice {
    CUdeviceptr address;
    size_t size;
    uint32_t pages[][HINT_COUNT];
} Advice;

static void *advised; /* a tsearch tree of the allocations that were ever asked about, under the resource lock */

static int advice_compare(const void *a, const void *b) {
    CUdeviceptr left = ((const Advice *)a)->address, right = ((const Advice *)b)->address;
    return (left > right) - (left < right);
}

static Advice *advice_find(CUdeviceptr address) {
    Advice **entry = tfind(&(Advice){address}, &advised, advice_compare);
    return entry ? *entry : NULL;
}

void advice_forget(CUdeviceptr address) {
    Advice *advice = advice_find(address);
    if (advice)
        tdelete(advice, &advised, advice_compare);
    free(advice);
}

static Advice *advice_of(const ptxvm_allocation *allocation) {
    Advice *advice = advice_find(allocation->address);
    if (advice && advice->size == allocation->byte_count)
        return advice;
    advice_forget(allocation->address);
    advice = calloc(1, sizeof *advice + (allocation->byte_count / PAGE + 1) * sizeof advice->pages[0]);
    if (!advice)
        return NULL;
    *advice = (Advice){allocation->address, allocation->byte_count};
    if (tsearch(advice, &advised, advice_compare))
        return advice;
    free(advice);
    return NULL;
}

typedef struct Pages {
    uint32_t (*first)[HINT_COUNT];
    size_t count;
} Pages;

static CUresult find_managed(CUdeviceptr address, size_t size, ptxvm_allocation *allocation) {
    if (!size || !allocation_find(address, allocation) || allocation->kind != PTXVM_MEMORY_MANAGED ||
        size > allocation->address + allocation->byte_count - address)
        return memory_refuse("no managed allocation holds the %zu bytes at %#" PRIx64, size, address);
    return CUDA_SUCCESS;
}

static CUresult find_pages(CUdeviceptr address, size_t size, Pages *pages) {
    ptxvm_allocation allocation;
    CUDA_TRY(find_managed(address, size, &allocation));
    Advice *advice = advice_of(&allocation);
    if (!advice)
        return CUDA_ERROR_OUT_OF_MEMORY;
    size_t offset = address - allocation.address;
    *pages = (Pages){&advice->pages[offset / PAGE], (offset + size - 1) / PAGE - offset / PAGE + 1};
    return CUDA_SUCCESS;
}

/* Changes the bits of `mask` in a hint of each page. */
static CUresult set_hint(CUdeviceptr address, size_t size, Hint hint, uint32_t mask, uint32_t value) {
    LOCK_RESOURCES();
    Pages pages = {0};
    CUDA_TRY(find_pages(address, size, &pages));
    for (size_t i = 0; i < pages.count; i++)
        pages.first[i][hint] = (pages.first[i][hint] & ~mask) | value;
    return CUDA_SUCCESS;
}

static CUresult place_of(CUmemLocation location, uint32_t *place) {
    if (location.type == CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT)
        location = (CUmemLocation){CU_MEM_LOCATION_TYPE_HOST_NUMA, 0};
    CUDA_TRY(location_check(location));
    *place = location.type | (location.type == CU_MEM_LOCATION_TYPE_HOST ? 0 : (uint32_t)location.id << ID_SHIFT);
    return CUDA_SUCCESS;
}

static CUresult set_place(CUdeviceptr address, size_t size, Hint hint, CUmemLocation location) {
    uint32_t place = 0;
    CUDA_TRY(place_of(location, &place));
    if (hint == HINT_PREFERRED && location.type != CU_MEM_LOCATION_TYPE_DEVICE)
        place = CU_MEM_LOCATION_TYPE_HOST; /* as on a host with one node */
    return set_hint(address, size, hint, UINT32_MAX, place);
}

static CUresult set_accessor(CUdeviceptr address, size_t size, CUmemLocation location, bool accesses) {
    CUDA_TRY(location.type == CU_MEM_LOCATION_TYPE_HOST_NUMA ? CUDA_ERROR_INVALID_VALUE : location_check(location));
    uint32_t bit = 1u << (location.type == CU_MEM_LOCATION_TYPE_DEVICE ? location.id : HOST_ACCESSOR);
    return set_hint(address, size, HINT_ACCESSORS, bit, accesses ? bit : 0);
}

static CUresult advise(CUdeviceptr address, size_t size, CUmem_advise advice, CUmemLocation location) {
    switch (advice) {
    case CU_MEM_ADVISE_SET_READ_MOSTLY: return set_hint(address, size, HINT_READ_MOSTLY, 1, 1);
    case CU_MEM_ADVISE_UNSET_READ_MOSTLY: return set_hint(address, size, HINT_READ_MOSTLY, 1, 0);
    case CU_MEM_ADVISE_SET_PREFERRED_LOCATION: return set_place(address, size, HINT_PREFERRED, location);
    case CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION: return set_hint(address, size, HINT_PREFERRED, UINT32_MAX, 0);
    case CU_MEM_ADVISE_SET_ACCESSED_BY: return set_accessor(address, size, location, true);
    case CU_MEM_ADVISE_UNSET_ACCESSED_BY: return set_accessor(address, size, location, false);
    }
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemAdvise_v2(CUdeviceptr address, size_t size, CUmem_advise advice, CUmemLocation location) {
    CUDA_TRY(context_check());
    if (location.type == CU_MEM_LOCATION_TYPE_NONE || location.type > CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT)
        return CUDA_ERROR_INVALID_VALUE;
    CUresult result = advise(address, size, advice, location);
    return result == CUDA_ERROR_INVALID_DEVICE ? CUDA_ERROR_INVALID_VALUE : result;
}

static CUmemLocation location_of(CUdevice device) {
    return (CUmemLocation){device == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE, device};
}

CUresult cuMemAdvise(CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice device) {
    CUDA_TRY(context_check());
    return advise(address, size, advice, location_of(device));
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr address, size_t size, CUmemLocation location, unsigned flags,
                               CUstream stream) {
    StreamState state;
    CUDA_TRY(stream_inspect(stream, &state));
    CUDA_TRY(flags ? CUDA_ERROR_INVALID_VALUE : set_place(address, size, HINT_PREFETCHED, location));
    return stream_submit(stream, &(Work){WORK_EMPTY});
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t size, CUdevice device, CUstream stream) {
    return cuMemPrefetchAsync_v2(address, size, location_of(device), 0, stream);
}

/* What is discarded may hold anything afterwards, so it keeps its bytes. */
CUresult cuMemDiscardBatchAsync(const CUdeviceptr *addresses, const size_t *sizes, size_t count,
                                unsigned long long flags, CUstream stream) {
    CUDA_TRY(batch_check_stream(stream));
    if (!addresses || !sizes || !count || flags)
        return CUDA_ERROR_INVALID_VALUE;
    ptxvm_allocation allocation;
    for (size_t i = 0; i < count; i++)
        CUDA_TRY(find_managed(addresses[i], sizes[i], &allocation));
    return stream_submit(stream, &(Work){WORK_EMPTY});
}

CUresult cuMemDiscardAndPrefetchBatchAsync(const CUdeviceptr *addresses, const size_t *sizes, size_t count,
                                           const CUmemLocation *locations, const size_t *firsts, size_t location_count,
                                           unsigned long long flags, CUstream stream) {
    CUDA_TRY(cuMemDiscardBatchAsync(addresses, sizes, count, flags, stream));
    if (!locations || !runs_are_valid(firsts, location_count, count))
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0, run = 0; i < count; i++) {
        run += run + 1 < location_count && firsts[run + 1] == i;
        CUDA_TRY(set_place(addresses[i], sizes[i], HINT_PREFETCHED, locations[run]));
    }
    return CUDA_SUCCESS;
}

CUresult cuMemPrefetchBatchAsync(const CUdeviceptr *addresses, const size_t *sizes, size_t count,
                                 const CUmemLocation *locations, const size_t *firsts, size_t location_count,
                                 unsigned long long flags, CUstream stream) {
    return cuMemDiscardAndPrefetchBatchAsync(addresses, sizes, count, locations, firsts, location_count, flags, stream);
}

/* What all the pages say: the accessors that they share, or any other hint if they agree on it, and else 0. */
static uint32_t common_hint(Pages pages, Hint hint) {
    uint32_t common = pages.first[0][hint];
    for (size_t i = 1; i < pages.count; i++)
        common = hint == HINT_ACCESSORS ? common & pages.first[i][hint] : common == pages.first[i][hint] ? common : 0;
    return common;
}

static CUmemLocationType type_of(uint32_t place) {
    return place % (1 << ID_SHIFT);
}

static int id_of(uint32_t place) {
    return !place ? CU_DEVICE_INVALID : place == CU_MEM_LOCATION_TYPE_HOST ? CU_DEVICE_CPU : (int)(place >> ID_SHIFT);
}

static CUdevice device_of(uint32_t place) {
    return type_of(place) == CU_MEM_LOCATION_TYPE_HOST_NUMA ? CU_DEVICE_CPU : id_of(place);
}

static void list_accessors(uint32_t accessors, int *list, size_t length) {
    size_t count = 0;
    for (int bit = 0; bit <= HOST_ACCESSOR && count < length; bit++)
        if (accessors >> bit & 1)
            list[count++] = bit == HOST_ACCESSOR ? CU_DEVICE_CPU : bit;
    while (count < length)
        list[count++] = CU_DEVICE_INVALID;
}

CUresult cuMemRangeGetAttribute(void *value, size_t value_size, CUmem_range_attribute attribute, CUdeviceptr address,
                                size_t size) {
    CUDA_TRY(context_check());
    int *answer = value;
    bool is_list = attribute == CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY;
    if (!answer || (is_list ? !value_size || value_size % sizeof *answer : value_size != sizeof *answer))
        return CUDA_ERROR_INVALID_VALUE;
    LOCK_RESOURCES();
    Pages pages = {0};
    CUDA_TRY(find_pages(address, size, &pages));
    uint32_t preferred = common_hint(pages, HINT_PREFERRED), prefetched = common_hint(pages, HINT_PREFETCHED);
    switch (attribute) {
    case CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY: return GIVE(answer, (int)common_hint(pages, HINT_READ_MOSTLY));
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION: return GIVE(answer, device_of(preferred));
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE: return GIVE(answer, (int)type_of(preferred));
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID: return GIVE(answer, id_of(preferred));
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION: return GIVE(answer, device_of(prefetched));
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE: return GIVE(answer, (int)type_of(prefetched));
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID: return GIVE(answer, id_of(prefetched));
    case CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY:
        list_accessors(common_hint(pages, HINT_ACCESSORS), answer, value_size / sizeof *answer);
        return CUDA_SUCCESS;
    }
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemRangeGetAttributes(void *const *values, const size_t *value_sizes,
                                 const CUmem_range_attribute *attributes, size_t count, CUdeviceptr address,
                                 size_t size) {
    if (!values || !value_sizes || !attributes || !count)
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; i < count; i++)
        CUDA_TRY(cuMemRangeGetAttribute(values[i], value_sizes[i], attributes[i], address, size));
    return CUDA_SUCCESS;
}

/* The host and the devices may use managed memory at any time, as on an H100, so attaching it changes nothing. */
CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t size, unsigned flags) {
    StreamState state;
    CUDA_TRY(stream_inspect(stream, &state));
    ptxvm_allocation allocation;
    if (!allocation_find(address, &allocation) || allocation.kind != PTXVM_MEMORY_MANAGED ||
        address != allocation.address || (size && size != allocation.byte_count))
        return memory_refuse("only the whole of a managed allocation can be attached to a stream");
    if (flags != CU_MEM_ATTACH_GLOBAL && flags != CU_MEM_ATTACH_HOST &&
        (flags != CU_MEM_ATTACH_SINGLE || stream_is_legacy(stream)))
        return CUDA_ERROR_INVALID_VALUE;
    return stream_submit(stream, &(Work){WORK_EMPTY});
}
