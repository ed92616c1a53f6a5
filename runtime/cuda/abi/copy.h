/* copy.h: the calls that copy and fill memory. */
#pragma once

#include "runtime/cuda/abi/memory.h"

typedef struct Array *CUarray;

typedef struct CUDA_MEMCPY2D {
    size_t srcXInBytes, srcY;
    CUmemorytype srcMemoryType;
    const void *srcHost;
    CUdeviceptr srcDevice;
    CUarray srcArray;
    size_t srcPitch;
    size_t dstXInBytes, dstY;
    CUmemorytype dstMemoryType;
    void *dstHost;
    CUdeviceptr dstDevice;
    CUarray dstArray;
    size_t dstPitch;
    size_t WidthInBytes, Height;
} CUDA_MEMCPY2D;

/* A copy between peers has its two contexts where the others have reserved fields. */
#define MEMCPY3D_FIELDS(Extra, source_extra, target_extra) \
    size_t srcXInBytes, srcY, srcZ, srcLOD;                \
    CUmemorytype srcMemoryType;                            \
    const void *srcHost;                                   \
    CUdeviceptr srcDevice;                                 \
    CUarray srcArray;                                      \
    Extra source_extra;                                    \
    size_t srcPitch, srcHeight;                            \
    size_t dstXInBytes, dstY, dstZ, dstLOD;                \
    CUmemorytype dstMemoryType;                            \
    void *dstHost;                                         \
    CUdeviceptr dstDevice;                                 \
    CUarray dstArray;                                      \
    Extra target_extra;                                    \
    size_t dstPitch, dstHeight;                            \
    size_t WidthInBytes, Height, Depth

typedef struct CUDA_MEMCPY3D {
    MEMCPY3D_FIELDS(void *, reserved0, reserved1);
} CUDA_MEMCPY3D;

typedef struct CUDA_MEMCPY3D_PEER {
    MEMCPY3D_FIELDS(CUcontext, srcContext, dstContext);
} CUDA_MEMCPY3D_PEER;

CUDA_API CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t size);
CUDA_API CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream);
CUDA_API CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size);
CUDA_API CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream);
CUDA_API CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size);
CUDA_API CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t size, CUstream stream);
CUDA_API CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t size);
CUDA_API CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream);
CUDA_API CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D *copy);
CUDA_API CUresult cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D *copy);
CUDA_API CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *copy, CUstream stream);
CUDA_API CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D *copy);
CUDA_API CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *copy, CUstream stream);

CUDA_API CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                               size_t size);
CUDA_API CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                                    size_t size, CUstream stream);
CUDA_API CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER *copy);
CUDA_API CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER *copy, CUstream stream);

typedef enum CUmemcpySrcAccessOrder {
    CU_MEMCPY_SRC_ACCESS_ORDER_STREAM = 1,
    CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL,
    CU_MEMCPY_SRC_ACCESS_ORDER_ANY
} CUmemcpySrcAccessOrder;

enum { CU_MEMCPY_FLAG_PREFER_OVERLAP_WITH_COMPUTE = 1 };

typedef struct CUmemcpyAttributes {
    CUmemcpySrcAccessOrder srcAccessOrder;
    CUmemLocation srcLocHint, dstLocHint;
    unsigned flags;
} CUmemcpyAttributes;

typedef enum CUmemcpy3DOperandType {
    CU_MEMCPY_OPERAND_TYPE_POINTER = 1,
    CU_MEMCPY_OPERAND_TYPE_ARRAY
} CUmemcpy3DOperandType;

typedef struct CUoffset3D {
    size_t x, y, z;
} CUoffset3D;

typedef struct CUextent3D {
    size_t width, height, depth;
} CUextent3D;

/* Its lengths count elements: an array's, if the copy has one, and else bytes. */
typedef struct CUmemcpy3DOperand {
    CUmemcpy3DOperandType type;
    union {
        struct {
            CUdeviceptr ptr;
            size_t rowLength, layerHeight;
            CUmemLocation locHint;
        } ptr;
        struct {
            CUarray array;
            CUoffset3D offset;
        } array;
    } op;
} CUmemcpy3DOperand;

typedef struct CUDA_MEMCPY3D_BATCH_OP {
    CUmemcpy3DOperand src, dst;
    CUextent3D extent;
    CUmemcpySrcAccessOrder srcAccessOrder;
    unsigned flags;
} CUDA_MEMCPY3D_BATCH_OP;

CUDA_API CUresult cuMemcpyBatchAsync(const CUdeviceptr *to, const CUdeviceptr *from, const size_t *sizes, size_t count,
                                     const CUmemcpyAttributes *attributes, const size_t *firsts, size_t attribute_count,
                                     size_t *failed, CUstream stream);
CUDA_API CUresult cuMemcpyBatchAsync_v2(const CUdeviceptr *to, const CUdeviceptr *from, const size_t *sizes,
                                        size_t count, const CUmemcpyAttributes *attributes, const size_t *firsts,
                                        size_t attribute_count, CUstream stream);
CUDA_API CUresult cuMemcpy3DBatchAsync(size_t count, const CUDA_MEMCPY3D_BATCH_OP *copies, size_t *failed,
                                       unsigned long long flags, CUstream stream);
CUDA_API CUresult cuMemcpy3DBatchAsync_v2(size_t count, const CUDA_MEMCPY3D_BATCH_OP *copies, unsigned long long flags,
                                          CUstream stream);

CUDA_API CUresult cuMemsetD8_v2(CUdeviceptr to, uint8_t value, size_t count);
CUDA_API CUresult cuMemsetD8Async(CUdeviceptr to, uint8_t value, size_t count, CUstream stream);
CUDA_API CUresult cuMemsetD2D8_v2(CUdeviceptr to, size_t pitch, uint8_t value, size_t width, size_t height);
CUDA_API CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, uint8_t value, size_t width, size_t height,
                                    CUstream stream);
CUDA_API CUresult cuMemsetD16_v2(CUdeviceptr to, uint16_t value, size_t count);
CUDA_API CUresult cuMemsetD16Async(CUdeviceptr to, uint16_t value, size_t count, CUstream stream);
CUDA_API CUresult cuMemsetD2D16_v2(CUdeviceptr to, size_t pitch, uint16_t value, size_t width, size_t height);
CUDA_API CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, uint16_t value, size_t width, size_t height,
                                     CUstream stream);
CUDA_API CUresult cuMemsetD32_v2(CUdeviceptr to, uint32_t value, size_t count);
CUDA_API CUresult cuMemsetD32Async(CUdeviceptr to, uint32_t value, size_t count, CUstream stream);
CUDA_API CUresult cuMemsetD2D32_v2(CUdeviceptr to, size_t pitch, uint32_t value, size_t width, size_t height);
CUDA_API CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, uint32_t value, size_t width, size_t height,
                                     CUstream stream);
