/* peer.c: access to another device's memory. Every device can reach every other, as over NVLink. */
#include <stdlib.h>

#include "runtime/cuda/memory/block.h"
#include "runtime/cuda/stream/submit.h"

/* It ends with either of its contexts, so it is a resource of both. */
typedef struct Peering {
    Resource user, peer;
    LIST_ENTRY(Peering) link;
} Peering;

static LIST_HEAD(, Peering) peerings;

/* The VM knows no contexts, so a device reaches another while any of its contexts does. */
static void update_access(Device *device, Device *peer) {
    bool reaches = false;
    for (const Peering *each = LIST_FIRST(&peerings); each; each = LIST_NEXT(each, link))
        reaches |= each->user.owner->device == device && each->peer.owner->device == peer;
    if (device != peer)
        result_take(ptxvm_device_set_peer_access(device->vm, peer->vm, reaches));
}

static void end_peering(Peering *peering, Resource *remaining) {
    LIST_REMOVE(remaining, link);
    LIST_REMOVE(peering, link);
    update_access(peering->user.owner->device, peering->peer.owner->device);
    free(peering);
}

static void end_with_user(Resource *user) {
    end_peering((Peering *)user, &((Peering *)user)->peer);
}

static void end_with_peer(Resource *peer) {
    Peering *peering = (Peering *)((char *)peer - offsetof(Peering, peer));
    end_peering(peering, &peering->user);
}

static Peering *find_peering(const Context *user, const Context *peer) {
    Peering *each = LIST_FIRST(&peerings);
    while (each && (each->user.owner != user || each->peer.owner != peer))
        each = LIST_NEXT(each, link);
    return each;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
    Context *user = NULL;
    CUDA_TRY(context_enter(&user));
    if (flags)
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_TRY(peer ? context_choose(peer, &peer) : CUDA_ERROR_INVALID_CONTEXT);
    if (peer->device == user->device)
        return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
    LOCK_RESOURCES();
    if (find_peering(user, peer))
        return CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
    Peering *peering = malloc(sizeof *peering);
    if (!peering)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *peering = (Peering){{.destroy = end_with_user}, {.destroy = end_with_peer}};
    resource_adopt(user, &peering->user);
    resource_adopt(peer, &peering->peer);
    LIST_INSERT_HEAD(&peerings, peering, link);
    update_access(user->device, peer->device);
    return CUDA_SUCCESS;
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
    Context *user = NULL;
    CUDA_TRY(context_enter(&user));
    CUDA_TRY(peer ? context_choose(peer, &peer) : CUDA_ERROR_INVALID_CONTEXT);
    CUDA_TRY(streams_wait(user)); /* its kernels were launched with the access */
    LOCK_RESOURCES();
    Peering *peering = find_peering(user, peer);
    if (!peering)
        return CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;
    resource_destroy(&peering->user);
    return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer) {
    CUDA_TRY(device_check(device));
    CUDA_TRY(device_check(peer));
    return GIVE(can, device != peer);
}

CUresult cuDeviceGetP2PAttribute(int *value, CUdevice_P2PAttribute attribute, CUdevice device, CUdevice peer) {
    int can = 0;
    CUDA_TRY(cuDeviceCanAccessPeer(&can, device, peer));
    if (!can)
        return CUDA_ERROR_INVALID_DEVICE;
    switch (attribute) {
    case CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED:
    case CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED:
    case CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED: return GIVE(value, 1);
    case CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK:
    case CU_DEVICE_P2P_ATTRIBUTE_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED: return GIVE(value, 0);
    }
    return CUDA_ERROR_INVALID_VALUE;
}
