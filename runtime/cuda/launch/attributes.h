/* attributes.h: the attributes of launches, streams and kernel nodes. Most are hints, which are checked and kept. */
#pragma once

#include "runtime/cuda/abi/launch.h"

enum { PRIORITY_LEAST = 0, PRIORITY_GREATEST = -5 };
enum { ATTRIBUTE_COUNT = CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING + 1 };

typedef enum AttributeOwner { OF_LAUNCH = 1, OF_STREAM = 2, OF_NODE = 4 } AttributeOwner;

typedef struct Attributes {
    unsigned char values[ATTRIBUTE_COUNT][sizeof(CUaccessPolicyWindow)];
} Attributes;

CUresult attribute_check(AttributeOwner owner, CUlaunchAttributeID id, const CUlaunchAttributeValue *value);

/* A priority is clamped to the device's range, here and when it is set. */
Attributes attributes_default(int priority);
int attributes_priority(const Attributes *attributes);
CUresult attributes_get(const Attributes *attributes, AttributeOwner owner, CUlaunchAttributeID id,
                        CUlaunchAttributeValue *value);
CUresult attributes_set(Attributes *attributes, AttributeOwner owner, CUlaunchAttributeID id,
                        const CUlaunchAttributeValue *value);
