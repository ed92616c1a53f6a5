#include "runtime/cuda/launch/attributes.h"

#include <limits.h>
#include <stdbool.h>
#include <string.h>

#include "runtime/cuda/result.h"

enum { OF_ALL = OF_LAUNCH | OF_STREAM | OF_NODE, OF_KERNEL = OF_LAUNCH | OF_NODE };
enum { SYNC_DOMAIN_COUNT = 4, WINDOW_LIMIT = 128 << 20 };

static const struct {
    unsigned owners, size;
    unsigned least, most; /* of its first word */
} rules[ATTRIBUTE_COUNT] = {
    [CU_LAUNCH_ATTRIBUTE_IGNORE] = {OF_LAUNCH, 0, 0, UINT_MAX},
    [CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW] = {OF_ALL, sizeof(CUaccessPolicyWindow), 0, UINT_MAX},
    [CU_LAUNCH_ATTRIBUTE_COOPERATIVE] = {OF_KERNEL, 4, 0, UINT_MAX},
    [CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY] = {OF_STREAM, 4, CU_SYNC_POLICY_AUTO, CU_SYNC_POLICY_BLOCKING_SYNC},
    [CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION] = {OF_KERNEL, 12, 0, UINT_MAX},
    [CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE] = {OF_KERNEL, 4, 0, 2},
    [CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION] = {OF_LAUNCH, 4, 0, UINT_MAX},
    [CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT] = {OF_LAUNCH, 16, 0, UINT_MAX},
    [CU_LAUNCH_ATTRIBUTE_PRIORITY] = {OF_ALL, 4, 0, UINT_MAX},
    [CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP] = {OF_ALL, 2, 0, UINT_MAX},
    [CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN] = {OF_ALL, 4, 0, 1},
    [CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION] = {OF_LAUNCH, 12, 0, UINT_MAX},
    [CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT] = {OF_LAUNCH, 12, 0, UINT_MAX},
    [CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE] = {OF_KERNEL, 16, 0, UINT_MAX},
    [CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = {OF_KERNEL, 4, 0, UINT_MAX},
    [CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING] = {OF_LAUNCH, 4, 0, 1},
};

static bool attribute_exists(AttributeOwner owner, CUlaunchAttributeID id) {
    return (unsigned)id < ATTRIBUTE_COUNT && (rules[id].owners & owner);
}

static bool window_is_valid(const CUaccessPolicyWindow *window) {
    return window->num_bytes <= WINDOW_LIMIT && window->hitRatio >= 0 && window->hitRatio <= 1 &&
           window->hitProp <= CU_ACCESS_PROPERTY_PERSISTING && window->missProp <= CU_ACCESS_PROPERTY_STREAMING;
}

CUresult attribute_check(AttributeOwner owner, CUlaunchAttributeID id, const CUlaunchAttributeValue *value) {
    if (!value || !attribute_exists(owner, id))
        return CUDA_ERROR_INVALID_VALUE;
    bool is_valid = value->cooperative >= rules[id].least && value->cooperative <= rules[id].most;
    if (id == CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW)
        is_valid = window_is_valid(&value->accessPolicyWindow);
    if (id == CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP)
        is_valid = (value->memSyncDomainMap.default_ | value->memSyncDomainMap.remote) < SYNC_DOMAIN_COUNT;
    if (id == CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE && value->cooperative)
        return result_unsupported("kernel nodes that the device updates");
    return is_valid ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static void attributes_set_priority(Attributes *attributes, int wanted) {
    int priority = wanted > PRIORITY_LEAST ? PRIORITY_LEAST : wanted < PRIORITY_GREATEST ? PRIORITY_GREATEST : wanted;
    memcpy(attributes->values[CU_LAUNCH_ATTRIBUTE_PRIORITY], &priority, sizeof priority);
}

Attributes attributes_default(int priority) {
    Attributes attributes = {{[CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY] = {0xff, 0xff, 0xff, 0xff}, /* unset */
                              [CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP] = {0, 1}}};
    attributes_set_priority(&attributes, priority);
    return attributes;
}

int attributes_priority(const Attributes *attributes) {
    int priority = 0;
    memcpy(&priority, attributes->values[CU_LAUNCH_ATTRIBUTE_PRIORITY], sizeof priority);
    return priority;
}

CUresult attributes_get(const Attributes *attributes, AttributeOwner owner, CUlaunchAttributeID id,
                        CUlaunchAttributeValue *value) {
    if (!value || !attribute_exists(owner, id))
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(value, attributes->values[id], rules[id].size);
    return CUDA_SUCCESS;
}

CUresult attributes_set(Attributes *attributes, AttributeOwner owner, CUlaunchAttributeID id,
                        const CUlaunchAttributeValue *value) {
    CUDA_TRY(attribute_check(owner, id, value));
    if (id == CU_LAUNCH_ATTRIBUTE_PRIORITY)
        attributes_set_priority(attributes, value->priority);
    else
        memcpy(attributes->values[id], value, rules[id].size);
    return CUDA_SUCCESS;
}
