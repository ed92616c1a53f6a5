// Advice, pools, pointers' attributes, mappings, and fills and copies in two and three dimensions.
// expected: the documentation of the CUDA APIs
// exec: --devices 2
#include <cstring>
#include <cuda.h>
#include <cuda_runtime_api.h>

#include "show.h"

static const size_t MB = 1 << 20;
static const cudaMemLocation HERE = {cudaMemLocationTypeDevice, 0}, THERE = {cudaMemLocationTypeDevice, 1},
                             HOST = {cudaMemLocationTypeHost, 0};
static cudaStream_t stream;

static int range_attribute(cudaMemRangeAttribute attribute, char *start, size_t size) {
    int value = -9;
    MUST(cudaMemRangeGetAttribute(&value, sizeof value, attribute, start, size));
    return value;
}

static void advice() {
    char *managed, *plain;
    int devices[3], mostly, place;
    MUST(cudaMallocManaged((void **)&managed, 2 * MB));
    MUST(cudaMalloc((void **)&plain, MB));
    MUST(cudaMemAdvise(managed, MB, cudaMemAdviseSetReadMostly, HERE));
    EXPECT(range_attribute(cudaMemRangeAttributeReadMostly, managed, MB) == 1);
    EXPECT(range_attribute(cudaMemRangeAttributeReadMostly, managed, 2 * MB) == 0);
    GIVES(cudaMemAdvise(managed, MB, cudaMemAdviseUnsetReadMostly, HERE),
          range_attribute(cudaMemRangeAttributeReadMostly, managed, MB) == 0);
    MUST(cudaMemAdvise(managed, MB, cudaMemAdviseSetPreferredLocation, THERE));
    MUST(cudaMemAdvise(managed + MB, MB, cudaMemAdviseSetPreferredLocation, HOST));
    EXPECT(range_attribute(cudaMemRangeAttributePreferredLocation, managed, MB) == 1);
    EXPECT(range_attribute(cudaMemRangeAttributePreferredLocation, managed + MB, MB) == cudaCpuDeviceId);
    EXPECT(range_attribute(cudaMemRangeAttributePreferredLocation, managed, 2 * MB) == cudaInvalidDeviceId);
    EXPECT(range_attribute(cudaMemRangeAttributePreferredLocationType, managed + MB, MB) == cudaMemLocationTypeHost);
    EXPECT(range_attribute(cudaMemRangeAttributePreferredLocationId, managed, MB) == 1);
    MUST(cudaMemAdvise(managed, MB, cudaMemAdviseUnsetPreferredLocation, HERE));
    MUST(cudaMemAdvise(managed, MB, cudaMemAdviseSetAccessedBy, THERE));
    GIVES(cudaMemRangeGetAttribute(devices, sizeof devices, cudaMemRangeAttributeAccessedBy, managed, MB),
          devices[0] == 1 && devices[1] == cudaInvalidDeviceId);
    GIVES(cudaMemAdvise(managed, MB, cudaMemAdviseUnsetAccessedBy, THERE),
          range_attribute(cudaMemRangeAttributeAccessedBy, managed, MB) == cudaInvalidDeviceId);

    GIVES(cudaMemPrefetchAsync(managed, MB, THERE, 0, stream),
          range_attribute(cudaMemRangeAttributeLastPrefetchLocation, managed, MB) == 1);
    EXPECT(range_attribute(cudaMemRangeAttributeLastPrefetchLocationType, managed, MB) == cudaMemLocationTypeDevice);
    void *starts[] = {managed};
    size_t sizes[] = {MB}, firsts[] = {0};
    cudaMemLocation places[] = {HOST};
    GIVES(cudaMemPrefetchBatchAsync(starts, sizes, 1, places, firsts, 1, 0, stream),
          range_attribute(cudaMemRangeAttributeLastPrefetchLocation, managed, MB) == cudaCpuDeviceId);
    MUST(cudaMemDiscardBatchAsync(starts, sizes, 1, 0, stream));
    places[0] = HERE;
    MUST(cudaMemDiscardAndPrefetchBatchAsync(starts, sizes, 1, places, firsts, 1, 0, stream));
    void *answers[] = {&mostly, &place};
    size_t answer_sizes[] = {4, 4};
    cudaMemRangeAttribute asked[] = {cudaMemRangeAttributeReadMostly, cudaMemRangeAttributeLastPrefetchLocation};
    GIVES(cudaMemRangeGetAttributes(answers, answer_sizes, asked, 2, managed, MB), mostly == 0 && place == 0);
    MUST(cudaStreamAttachMemAsync(stream, managed, 0, cudaMemAttachSingle));
    REFUSED(cudaMemAdvise(plain, MB, cudaMemAdviseSetReadMostly, HERE), cudaErrorInvalidValue);
    REFUSED(cudaMemRangeGetAttribute(devices, 8, cudaMemRangeAttributeReadMostly, managed, MB), cudaErrorInvalidValue);
}

static void pools() {
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, HERE};
    cudaMemPool_t pool, first, current;
    cudaMemAccessFlags flags;
    cudaMemLocation here = HERE, there = THERE;
    unsigned long long amount = 5 * MB, zero = 0;
    int policy = 0;
    void *block;
    MUST(cudaMemPoolCreate(&pool, &properties));
    MUST(cudaDeviceGetDefaultMemPool(&first, 0));
    MUST(cudaDeviceSetMemPool(0, pool));
    GIVES(cudaDeviceGetMemPool(&current, 0), current == pool);
    GIVES(cudaMemGetMemPool(&current, &here, cudaMemAllocationTypePinned), current == pool);
    MUST(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &amount));
    GIVES(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &(amount = 0)), amount == 5 * MB);
    GIVES(cudaMemPoolGetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &policy), policy == 1);
    MUST(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &(policy = 0)));
    GIVES(cudaMemPoolGetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &(policy = 1)), policy == 0);
    MUST(cudaMallocAsync(&block, MB, stream));
    GIVES(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &amount), amount == MB);
    GIVES(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &amount), amount >= MB);
    GIVES(cuPointerGetAttribute(&current, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, (CUdeviceptr)block), current == pool);
    GIVES(cudaMemPoolGetAccess(&flags, pool, &there), flags == cudaMemAccessFlagsProtNone);
    cudaMemAccessDesc access = {THERE, cudaMemAccessFlagsProtReadWrite};
    MUST(cudaMemPoolSetAccess(pool, &access, 1));
    GIVES(cudaMemPoolGetAccess(&flags, pool, &there), flags == cudaMemAccessFlagsProtReadWrite);
    MUST(cudaFreeAsync(block, stream));
    MUST(cudaStreamSynchronize(stream));
    GIVES(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &amount), amount == MB);
    MUST(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &zero));
    GIVES(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &amount), amount == 0);
    MUST(cudaMemPoolTrimTo(pool, 0));
    GIVES(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &amount), amount == 0);
    REFUSED(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReservedMemHigh, &(amount = 1)), cudaErrorInvalidValue);
    MUST(cudaMemSetMemPool(&here, cudaMemAllocationTypePinned, pool));
    MUST(cudaMemPoolDestroy(pool));
    GIVES(cudaDeviceGetMemPool(&current, 0), current == first);
    REFUSED(cudaMemPoolDestroy(first), cudaErrorInvalidValue);
}

static void pointers() {
    alignas(4096) static char own[8192];
    CUdeviceptr device, base;
    CUcontext context, owner;
    size_t size;
    unsigned flags, on = 1;
    void *pinned, *seen;
    MUST(cuMemAlloc(&device, 1000));
    MUST(cuCtxGetCurrent(&context));
    GIVES(cuMemGetAddressRange(&base, &size, device + 999), base == device && size == 1000);
    REFUSED(cuMemGetAddressRange(&base, &size, (CUdeviceptr)own), CUDA_ERROR_NOT_FOUND);
    GIVES(cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, device), owner == context);
    GIVES(cuPointerGetAttribute(&base, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, device + 8), base == device);
    MUST(cuPointerSetAttribute(&on, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, device));
    GIVES(cuPointerGetAttribute(&(flags = 0), CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, device), flags == 1);
    REFUSED(cuPointerSetAttribute(&on, CU_POINTER_ATTRIBUTE_CONTEXT, device), CUDA_ERROR_INVALID_VALUE);
    MUST(cudaHostAlloc(&pinned, 64, cudaHostAllocPortable));
    GIVES(cudaHostGetFlags(&flags, pinned), flags & cudaHostAllocPortable);
    GIVES(cudaHostGetDevicePointer(&seen, pinned, 0), seen == pinned);
    GIVES(cuPointerGetAttribute(&seen, CU_POINTER_ATTRIBUTE_HOST_POINTER, (CUdeviceptr)pinned), seen == pinned);
    MUST(cudaFreeHost(pinned));
    MUST(cudaHostRegister(own, sizeof own, 0));
    REFUSED(cudaHostRegister(own, 16, 0), cudaErrorHostMemoryAlreadyRegistered);
    MUST(cudaHostUnregister(own));
    REFUSED(cudaHostUnregister(own), cudaErrorHostMemoryNotRegistered);
    int supported;
    GIVES(cudaDeviceGetP2PAttribute(&supported, cudaDevP2PAttrAccessSupported, 0, 1), supported == 1);
    REFUSED(cudaDeviceGetP2PAttribute(&supported, cudaDevP2PAttrAccessSupported, 0, 0), cudaErrorInvalidDevice);
}

static void mappings() {
    CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE}}, back;
    CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle handle, again;
    CUdeviceptr range;
    unsigned long long flags;
    size_t grain;
    GIVES(cuMemGetAllocationGranularity(&grain, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM), grain == 2 * MB);
    GIVES(cuMemAddressReserve(&range, 2 * grain, 64 * MB, 0, 0), range % (64 * MB) == 0);
    REFUSED(cuMemCreate(&handle, grain + 1, &properties, 0), CUDA_ERROR_INVALID_VALUE);
    MUST(cuMemCreate(&handle, grain, &properties, 0));
    MUST(cuMemMap(range, grain, 0, handle, 0));
    REFUSED(cuMemMap(range, grain, 0, handle, 0), CUDA_ERROR_INVALID_VALUE);
    GIVES(cuMemGetAccess(&flags, &access.location, range), flags == CU_MEM_ACCESS_FLAGS_PROT_NONE);
    MUST(cuMemSetAccess(range, grain, &access, 1));
    GIVES(cuMemGetAccess(&flags, &access.location, range), flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    GIVES(cuMemRetainAllocationHandle(&again, (void *)(range + 100)), again == handle);
    GIVES(cuMemGetAllocationPropertiesFromHandle(&back, handle), back.location.type == CU_MEM_LOCATION_TYPE_DEVICE);
    MUST(cuMemRelease(again));
    MUST(cuMemRelease(handle));
    MUST(cuMemUnmap(range, grain));
    MUST(cuMemAddressFree(range, 2 * grain));
}

// Two slices of three rows of eight bytes.
static unsigned char box[2][3][8];

static bool box_is(cudaPitchedPtr rows, unsigned char corner, unsigned char inside, unsigned char beyond) {
    cudaMemcpy3DParms copy = {.srcPtr = rows, .dstPtr = {box, 8, 8, 3}, .extent = {8, 3, 2}, .kind = cudaMemcpyDefault};
    MUST(cudaMemcpy3DAsync(&copy, stream));
    MUST(cudaDeviceSynchronize());
    return box[0][0][0] == corner && box[0][1][3] == inside && box[1][2][7] == beyond;
}

static void boxes() {
    cudaPitchedPtr rows, far;
    MUST(cudaMalloc3D(&rows, {8, 3, 2}));
    CUdeviceptr at = (CUdeviceptr)rows.ptr;
    GIVES(cudaMemset3D(rows, 1, {8, 3, 2}), box_is(rows, 1, 1, 1));
    GIVES(cudaMemset3DAsync(rows, 2, {4, 2, 2}, stream), box_is(rows, 2, 2, 1));
    GIVES(cudaMemset2D(rows.ptr, rows.pitch, 3, 8, 1), box_is(rows, 3, 2, 1));
    GIVES(cudaMemset2DAsync(rows.ptr, rows.pitch, 4, 3, 2, stream), box_is(rows, 4, 2, 1));
    GIVES(cuMemsetD2D16(at, rows.pitch, 0x0605, 2, 2), box_is(rows, 5, 6, 1));
    GIVES(cuMemsetD2D16Async(at, rows.pitch, 0x0807, 2, 2, stream), box_is(rows, 7, 8, 1));
    GIVES(cuMemsetD2D32(at, rows.pitch, 0x0a000009, 1, 2), box_is(rows, 9, 10, 1));
    GIVES(cuMemsetD2D32Async(at, rows.pitch, 0x0c00000b, 2, 6, stream), box_is(rows, 11, 12, 12));
    GIVES(cuMemsetD16Async(at, 13, 1, stream), box_is(rows, 13, 12, 12));
    GIVES(cuMemsetD32Async(at, 14, 1, stream), box_is(rows, 14, 12, 12));
    MUST(cudaSetDevice(1));
    MUST(cudaMalloc3D(&far, {8, 3, 2}));
    MUST(cudaSetDevice(0));
    cudaMemcpy3DPeerParms across = {.srcPtr = rows, .srcDevice = 0, .dstPtr = far, .dstDevice = 1, .extent = {8, 3, 2}};
    GIVES(cudaMemcpy3DPeer(&across), box_is(far, 14, 12, 12));
    MUST(cudaMemsetAsync(rows.ptr, 15, 1, stream));
    GIVES(cudaMemcpy3DPeerAsync(&across, stream), box_is(far, 15, 12, 12));
    GIVES(cudaMemcpyPeerAsync(far.ptr, 1, (char *)rows.ptr + rows.pitch, 0, 1, stream), box_is(far, 11, 12, 12));
    GIVES(cudaMemcpy2DAsync(rows.ptr, rows.pitch, "\1\2\3\4\5\6\7\10", 4, 4, 2, cudaMemcpyHostToDevice, stream), box_is(rows, 1, 8, 12));
    GIVES(cuMemcpyDtoDAsync(at, at + 1, 1, stream), box_is(rows, 2, 8, 12));
    GIVES(cuMemcpyAsync(at, at + 2, 1, stream), box_is(rows, 3, 8, 12));
    REFUSED(cudaMemcpy2D(rows.ptr, 4, box, 8, 8, 2, cudaMemcpyHostToDevice), cudaErrorInvalidPitchValue);
}

int main() {
    MUST(cudaStreamCreate(&stream));
    advice();
    pools();
    pointers();
    mappings();
    boxes();
    puts("done");
}
