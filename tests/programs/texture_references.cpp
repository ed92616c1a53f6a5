// A module's texture and surface references, bound through the driver.
// expected: worked out from the CUDA Programming Guide's formulas
// build: -Wno-deprecated-declarations
#include <cuda.h>
#include <initializer_list>

#include "show.h"

static const char PTX[] = R"(.version 8.0
.target sm_90
.address_size 64
.global .texref image;
.global .surfref canvas;
.visible .entry sample(.param .u64 out) {
    .reg .b32 i; .reg .f32 x, y, c<4>; .reg .b64 p, o;
    mov.u32 i, %tid.x; cvt.rn.f32.u32 x, i; mul.f32 x, x, 0.75; mov.f32 y, 1.25;
    tex.2d.v4.f32.f32 {c0, c1, c2, c3}, [image, {x, y}];
    ld.param.u64 p, [out]; mul.wide.u32 o, i, 4; add.u64 p, p, o; st.f32 [p], c0;
}
.visible .entry paint(.param .u64 out) {
    .reg .b32 x, y, v;
    mov.u32 x, %tid.x; shl.b32 x, x, 2; mov.u32 y, 1; mov.b32 v, 0f42c80000;
    sust.b.2d.b32.zero [canvas, {x, y}], {v};
})";

static CUmodule module;
static float *out;

static void run(const char *name) {
    CUfunction kernel;
    void *arguments[] = {&out};
    MUST(cuModuleGetFunction(&kernel, module, name));
    MUST(cuLaunchKernel(kernel, 1, 1, 1, 8, 1, 1, 0, nullptr, arguments, nullptr));
    MUST(cuCtxSynchronize());
    for (int i = 0; i < 8; i++)
        printf(" %g", out[i]);
    puts("");
}

int main() {
    CUcontext context;
    CUtexref image;
    CUsurfref canvas;
    CUarray array;
    CUaddress_mode mode;
    setvbuf(stdout, nullptr, _IOLBF, 0);
    MUST(cuInit(0));
    MUST(cuDevicePrimaryCtxRetain(&context, 0));
    MUST(cuCtxSetCurrent(context));
    MUST(cuMemAllocHost((void **)&out, 64));
    MUST(cuModuleLoadData(&module, PTX));
    SHOW(cuModuleGetTexRef(&image, module, "absent"));
    SHOW(cuModuleGetTexRef(&image, module, "image"));
    SHOW(cuModuleGetSurfRef(&canvas, module, "canvas"));
    for (int axis : {0, 1})
        MUST(cuTexRefSetAddressMode(image, axis, CU_TR_ADDRESS_MODE_CLAMP));
    CUDA_ARRAY3D_DESCRIPTOR shape = {4, 2, 0, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_SURFACE_LDST};
    const float texels[] = {1, 2, 4, 8, 16, 32, 64, 128};
    CUDA_MEMCPY2D copy = {};
    MUST(cuArray3DCreate(&array, &shape));
    copy.srcMemoryType = CU_MEMORYTYPE_HOST, copy.srcHost = texels, copy.srcPitch = copy.WidthInBytes = 16;
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY, copy.dstArray = array, copy.Height = 2;
    MUST(cuMemcpy2D(&copy));
    SHOW(cuTexRefSetArray(image, array, CU_TRSA_OVERRIDE_FORMAT));
    run("sample");
    SHOW(cuTexRefSetFilterMode(image, CU_TR_FILTER_MODE_LINEAR));
    SHOW(cuTexRefSetAddressMode(image, 0, CU_TR_ADDRESS_MODE_BORDER));
    run("sample");
    SHOW(cuSurfRefSetArray(canvas, array, 0));
    run("paint");
    run("sample");

    CUfilter_mode filter;
    CUarray bound;
    CUarray_format format;
    CUdeviceptr memory, address;
    float least, greatest, colour[] = {0.5f, 0, 0, 0};
    int number;
    unsigned flags;
    size_t offset;
    SHOW_WITH(cuTexRefGetAddressMode(&mode, image, 0), mode);
    SHOW_WITH(cuTexRefGetFilterMode(&filter, image), filter);
    SHOW_WITH(cuTexRefGetArray(&bound, image), bound == array);
    SHOW_WITH(cuSurfRefGetArray(&bound, canvas), bound == array);
    SHOW_WITH(cuTexRefGetFormat(&format, &number, image), format + number);
    MUST(cuTexRefSetMipmapFilterMode(image, CU_TR_FILTER_MODE_LINEAR) || cuTexRefGetMipmapFilterMode(&filter, image));
    MUST(cuTexRefSetMipmapLevelClamp(image, 1, 3) || cuTexRefGetMipmapLevelClamp(&least, &greatest, image));
    MUST(cuTexRefSetMaxAnisotropy(image, 4) || cuTexRefGetMaxAnisotropy(&number, image));
    MUST(cuTexRefSetFlags(image, CU_TRSF_READ_AS_INTEGER) || cuTexRefGetFlags(&flags, image));
    printf("%d %g %g %d %u\n", filter, least, greatest, number, flags);
    MUST(cuTexRefSetMipmapLevelBias(image, 2) || cuTexRefGetMipmapLevelBias(&least, image));
    MUST(cuTexRefSetBorderColor(image, colour) || cuTexRefGetBorderColor(out, image));
    printf("%g %g\n", least, out[0]);

    CUDA_ARRAY_DESCRIPTOR rows = {8, 1, CU_AD_FORMAT_FLOAT, 1};
    MUST(cuMemAlloc(&memory, 32) || cuMemcpyHtoD(memory, texels, 32));
    MUST(cuTexRefSetFilterMode(image, CU_TR_FILTER_MODE_POINT) || cuTexRefSetAddress2D(image, &rows, memory, 32));
    run("sample");
    MUST(cuTexRefSetFormat(image, CU_AD_FORMAT_FLOAT, 1));
    SHOW_WITH(cuTexRefSetAddress(&offset, image, memory + 8, 16), offset);
    SHOW_WITH(cuTexRefGetAddress(&address, image), address == memory);
}
