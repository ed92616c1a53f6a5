// Arrays, their copies, and texture and surface objects, through the runtime and the driver.
// expected: the documentation of the CUDA APIs, and the Programming Guide's formulas
#include <cstring>
#include <cuda.h>

#include "show.h"

#pragma nv_diag_suppress deprecated_entity
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

__managed__ float seen;
static const float VALUES[3][4] = {{0, 1, 2, 3}, {10, 11, 12, 13}, {20, 21, 22, 23}};
static const cudaChannelFormatDesc FLOATS = {32, 0, 0, 0, cudaChannelFormatKindFloat};
static const size_t ROW = sizeof *VALUES;

__global__ void sample(cudaTextureObject_t texture, float x, float y, float level) { seen = tex2DLod<float>(texture, x, y, level); }
__global__ void fetch(cudaTextureObject_t texture, int index) { seen = tex1Dfetch<float>(texture, index); }
__global__ void paint(cudaSurfaceObject_t surface) { surf2Dwrite(99.0f, surface, 8, 1); }

static float sampled(cudaTextureObject_t texture, float x, float y, float level = 0) {
    sample<<<1, 1>>>(texture, x, y, level);
    MUST(cudaDeviceSynchronize());
    return seen;
}

static float element(cudaArray_t array, int x, int y) {
    float value = -1;
    MUST(cudaMemcpy2DFromArray(&value, 4, array, 4 * x, y, 4, 1, cudaMemcpyDeviceToHost));
    return value;
}

static cudaArray_t filled() {
    cudaArray_t array;
    MUST(cudaMallocArray(&array, &FLOATS, 4, 3, cudaArraySurfaceLoadStore));
    MUST(cudaMemcpy2DToArray(array, 0, 0, VALUES, ROW, ROW, 3, cudaMemcpyHostToDevice));
    return array;
}

static void copies() {
    cudaArray_t a = filled(), b = filled(), volume;
    cudaChannelFormatDesc format;
    cudaExtent extent;
    unsigned flags;
    float back[12] = {};
    GIVES(cudaArrayGetInfo(&format, &extent, &flags, a), format.x == 32 && format.f == cudaChannelFormatKindFloat &&
          extent.width == 4 && extent.height == 3 && extent.depth == 0 && flags == cudaArraySurfaceLoadStore);
    GIVES(cudaMemcpy2DArrayToArray(b, 0, 0, a, 8, 1, 8, 2), element(b, 1, 1) == 23 && element(b, 2, 1) == 12);
    GIVES(cudaMemcpy2DToArrayAsync(b, 4, 2, VALUES, ROW, 8, 1, cudaMemcpyHostToDevice), element(b, 2, 2) == 1);
    GIVES(cudaMemcpy2DFromArrayAsync(back, 4, a, 4, 0, 4, 3, cudaMemcpyDeviceToHost), back[2] == 21);
    // These run on from one row into the next.
    GIVES(cudaMemcpyFromArray(back, a, 12, 0, 24, cudaMemcpyDeviceToHost), back[0] == 3 && back[5] == 20);
    GIVES(cudaMemcpyFromArrayAsync(back, a, 0, 1, 32, cudaMemcpyDeviceToHost), back[7] == 23);
    GIVES(cudaMemcpyToArray(b, 8, 0, VALUES, 16, cudaMemcpyHostToDevice), element(b, 1, 1) == 3);
    GIVES(cudaMemcpyToArrayAsync(b, 0, 1, VALUES, 32, cudaMemcpyHostToDevice), element(b, 3, 2) == 13);
    GIVES(cudaMemcpyArrayToArray(b, 4, 0, a, 8, 1, 24), element(b, 1, 0) == 12 && element(b, 2, 1) == 23);
    REFUSED(cudaMemcpy2DToArray(b, 4, 0, VALUES, ROW, ROW, 1, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
    format = cudaCreateChannelDesc(16, 16, 0, 0, cudaChannelFormatKindSigned);
    MUST(cudaMalloc3DArray(&volume, &format, {2, 3, 2}));
    GIVES(cudaGetChannelDesc(&(format = {}), volume), format.y == 16 && !format.z && format.f == cudaChannelFormatKindSigned);
    cudaMemcpy3DParms in = {.srcPtr = {(void *)VALUES, 8, 2, 3}, .dstArray = volume, .extent = {2, 3, 2}, .kind = cudaMemcpyDefault};
    cudaMemcpy3DParms out = {.srcArray = volume, .srcPos = {1, 2, 1}, .dstPtr = {back, 4, 1, 1}, .extent = {1, 1, 1}, .kind = cudaMemcpyDefault};
    MUST(cudaMemcpy3D(&in));
    GIVES(cudaMemcpy3D(&out), back[0] == 23);
    MUST(cudaFreeArray(volume));
    format.x = 8;
    REFUSED(cudaMallocArray(&volume, &format, 4), cudaErrorInvalidChannelDescriptor);
}

static void driver_arrays() {
    CUDA_ARRAY_DESCRIPTOR shape = {12, 0, CU_AD_FORMAT_FLOAT, 1}, back;
    CUarray a, b;
    CUdeviceptr memory;
    float value;
    MUST(cuArrayCreate(&a, &shape));
    MUST(cuArrayCreate(&b, &shape));
    MUST(cuMemAlloc(&memory, sizeof VALUES));
    GIVES(cuArrayGetDescriptor(&back, a), back.Width == 12 && back.Format == CU_AD_FORMAT_FLOAT);
    MUST(cuMemcpyHtoA(a, 0, VALUES, sizeof VALUES));
    MUST(cuMemcpyAtoA(b, 0, a, 16, 32));
    GIVES(cuMemcpyAtoH(&value, b, 4, 4), value == 11);
    MUST(cuMemcpyAtoD(memory, b, 16, 16));
    MUST(cuMemcpyDtoA(a, 4, memory, 16));
    MUST(cuMemcpyHtoAAsync(a, 0, VALUES[2], 4, 0));
    GIVES(cuMemcpyAtoHAsync(&value, a, 8, 4, 0), value == 21);
    REFUSED(cuMemcpyAtoH(&value, a, 48, 4), CUDA_ERROR_INVALID_VALUE);
}

static void objects() {
    cudaResourceDesc resource = {cudaResourceTypeArray, {{filled()}}}, resource_back;
    cudaTextureDesc sampler = {{cudaAddressModeClamp, cudaAddressModeBorder}, cudaFilterModeLinear}, sampler_back;
    cudaTextureObject_t texture;
    cudaSurfaceObject_t surface;
    sampler.borderColor[0] = 7;
    MUST(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
    EXPECT(sampled(texture, 2, 1) == 6.5f && sampled(texture, 9, 0.5f) == 3 && sampled(texture, 0.5f, 9) == 7);
    GIVES(cudaGetTextureObjectResourceDesc(&resource_back, texture), resource_back.res.array.array == resource.res.array.array);
    GIVES(cudaGetTextureObjectTextureDesc(&sampler_back, texture), sampler_back.addressMode[1] == cudaAddressModeBorder &&
          sampler_back.filterMode == cudaFilterModeLinear && sampler_back.borderColor[0] == 7 && !sampler_back.normalizedCoords);
    MUST(cudaCreateSurfaceObject(&surface, &resource));
    GIVES(cudaGetSurfaceObjectResourceDesc(&resource_back, surface), resource_back.resType == cudaResourceTypeArray);
    paint<<<1, 1>>>(surface);
    EXPECT(sampled(texture, 2.5f, 1.5f) == 99);
    MUST(cudaDestroySurfaceObject(surface));
    MUST(cudaDestroyTextureObject(texture));

    void *rows;
    size_t pitch, widest;
    MUST(cudaMallocPitch(&rows, &pitch, ROW, 3));
    MUST(cudaMemcpy2D(rows, pitch, VALUES, ROW, ROW, 3, cudaMemcpyHostToDevice));
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {rows, FLOATS, 4, 3, pitch};
    MUST(cudaCreateTextureObject(&texture, &resource, &(sampler = {}), nullptr));
    GIVES(cudaGetTextureObjectResourceDesc(&resource_back, texture), resource_back.res.pitch2D.pitchInBytes == pitch && sampled(texture, 3, 2) == 23);
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {rows, {8, 0, 0, 0, cudaChannelFormatKindUnsigned}, ROW};
    sampler.readMode = cudaReadModeNormalizedFloat;
    MUST(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
    fetch<<<1, 1>>>(texture, 6); // the third byte of 1.0f
    GIVES(cudaDeviceSynchronize(), seen == 128 / 255.0f);
    GIVES(cudaGetTextureObjectResourceDesc(&resource_back, texture), resource_back.res.linear.desc.x == 8);
    GIVES(cudaGetTextureObjectTextureDesc(&sampler_back, texture), sampler_back.readMode == cudaReadModeNormalizedFloat);
    GIVES(cudaDeviceGetTexture1DLinearMaxWidth(&widest, &FLOATS, 0), widest == 1 << 28);
}

static void mipmaps() {
    cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
    cudaTextureDesc sampler = {};
    cudaTextureObject_t texture;
    cudaArray_t level;
    MUST(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &FLOATS, {4, 4, 0}, 3));
    for (int i = 0; i < 3; i++) {
        MUST(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, i));
        MUST(cudaMemcpy2DToArray(level, 0, 0, VALUES[i], ROW, 4, 1, cudaMemcpyHostToDevice));
    }
    sampler.normalizedCoords = 1;
    sampler.maxMipmapLevelClamp = 2;
    cudaResourceViewDesc view = {cudaResViewFormatFloat1, 4, 4, 0, 1, 2}, view_back;
    MUST(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
    EXPECT(sampled(texture, 0, 0, 2) == 20);
    MUST(cudaCreateTextureObject(&texture, &resource, &sampler, &view));
    GIVES(cudaGetTextureObjectResourceViewDesc(&view_back, texture), view_back.firstMipmapLevel == 1 && sampled(texture, 0, 0, 0) == 10);
    MUST(cudaFreeMipmappedArray(resource.res.mipmap.mipmap));
}

int main() {
    copies();
    driver_arrays();
    objects();
    mipmaps();
    puts("done");
}
