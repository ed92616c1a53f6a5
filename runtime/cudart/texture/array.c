/* Arrays. Their flags are the driver's. */
#include "runtime/cudart/texture/channels.h"

static cudaError_t describe(const cudaChannelFormatDesc *channels, cudaExtent extent, unsigned flags,
                            CUDA_ARRAY3D_DESCRIPTOR *shape) {
    *shape = (CUDA_ARRAY3D_DESCRIPTOR){extent.width, extent.height, extent.depth, .Flags = flags};
    return channels_to_driver(channels, &shape->Format, &shape->NumChannels);
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const cudaChannelFormatDesc *channels, cudaExtent extent,
                              unsigned flags) {
    CUDA_ARRAY3D_DESCRIPTOR shape;
    CUDA_TRY(describe(channels, extent, flags, &shape));
    return cuArray3DCreate_v2(array, &shape);
}

cudaError_t cudaMallocArray(cudaArray_t *array, const cudaChannelFormatDesc *channels, size_t width, size_t height,
                            unsigned flags) {
    return cudaMalloc3DArray(array, channels, (cudaExtent){width, height, 0}, flags);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *mipmap, const cudaChannelFormatDesc *channels,
                                     cudaExtent extent, unsigned levels, unsigned flags) {
    CUDA_ARRAY3D_DESCRIPTOR shape;
    CUDA_TRY(describe(channels, extent, flags, &shape));
    return cuMipmappedArrayCreate(mipmap, &shape, levels);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    return array ? cuArrayDestroy(array) : cudaSuccess;
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) {
    return mipmap ? cuMipmappedArrayDestroy(mipmap) : cudaSuccess;
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *channels, cudaExtent *extent, unsigned *flags, cudaArray_t array) {
    CUDA_ARRAY3D_DESCRIPTOR shape;
    CUDA_TRY(cuArray3DGetDescriptor_v2(&shape, array));
    if (channels)
        *channels = channels_from_driver(shape.Format, shape.NumChannels);
    if (extent)
        *extent = (cudaExtent){shape.Width, shape.Height, shape.Depth};
    if (flags)
        *flags = shape.Flags;
    return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *channels, cudaArray_t array) {
    return channels ? cudaArrayGetInfo(channels, NULL, NULL, array) : cudaErrorInvalidValue;
}

cudaError_t array_measure(cudaArray_t array, size_t *element_size, size_t *row_size) {
    cudaChannelFormatDesc channels;
    cudaExtent extent;
    CUDA_TRY(cudaArrayGetInfo(&channels, &extent, NULL, array));
    *element_size = (size_t)(channels.x + channels.y + channels.z + channels.w) / 8;
    if (row_size)
        *row_size = *element_size * extent.width;
    return cudaSuccess;
}
