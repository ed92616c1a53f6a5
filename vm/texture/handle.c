/* Turns handles into descriptors that can be trusted. */
#include "vm/exec/fault.h"
#include "vm/texture/texture.h"

#include <inttypes.h>

/* A kernel's `.param .texref` holds a handle, and instructions name the parameter itself. */
static uint64_t handle_of(Issue issue, TextureSource source) {
    uint64_t handle = issue_read(issue, source);
    const Region *parameters = &issue.exec->windows[SPACE_PARAM];
    if (region_holds(parameters, handle, sizeof handle))
        memcpy(&handle, parameters->host + (handle - parameters->base), sizeof handle);
    return handle;
}

bool handle_peek(Issue issue, TextureSource source, Descriptor *descriptor) {
    uint64_t handle = handle_of(issue, source);
    Region region = access_readable(issue.exec, issue.insn, handle, sizeof *descriptor);
    if (!region.size)
        return false;
    memcpy(descriptor, region.host + (handle - region.base), sizeof *descriptor);
    return descriptor->tag == TAG_TEXTURE || descriptor->tag == TAG_SAMPLER || descriptor->tag == TAG_SURFACE;
}

static const char *tag_name(uint32_t tag) {
    return tag == TAG_TEXTURE ? "texture" : tag == TAG_SAMPLER ? "sampler" : "surface";
}

static bool refuse(Issue issue, TextureSource source, DescriptorTag tag, const char *why, const char *detail) {
    return ISSUE_FAULT(issue, FAULT_BAD_OPERAND, "%s needs a %s, but the handle %#" PRIx64 " %s%s",
                       issue.insn->detail->meaning.name, tag_name(tag), handle_of(issue, source), why, detail);
}

static const char *why_absent(Issue issue, TextureSource source) {
    uint64_t handle = handle_of(issue, source);
    Allocation nearest;
    if (!handle)
        return "is null";
    bool was_freed = memory_nearest(&issue.exec->grid->machine->memory, handle, &nearest) && nearest.freed_at &&
                     nearest.region.base == handle;
    return was_freed ? "was destroyed" : "is not that of any object";
}

bool handle_read(Issue issue, TextureSource source, DescriptorTag tag, Descriptor *descriptor) {
    if (!handle_peek(issue, source, descriptor))
        return refuse(issue, source, tag, why_absent(issue, source), "");
    if (descriptor->tag != tag)
        return refuse(issue, source, tag, "is that of a ", tag_name(descriptor->tag));
    if (tag != TAG_SAMPLER && !descriptor->image.level_count)
        return refuse(issue, source, tag, "is a reference that is not bound to any memory", "");
    const char *objection = descriptor_objection(descriptor);
    return !objection || refuse(issue, source, tag, "points to one that was overwritten: ", objection);
}

/* A sampler of its own replaces the texture's, which still says whether coordinates are normalised. */
static bool read_with_sampler(Issue issue, Descriptor *descriptor) {
    if (!handle_read(issue, TEXTURE_HANDLE, texture_op(issue.insn)->tag, descriptor))
        return false;
    if (!insn_has_source(issue.insn, TEXTURE_SAMPLER))
        return true;
    Descriptor other;
    if (!handle_read(issue, TEXTURE_SAMPLER, TAG_SAMPLER, &other))
        return false;
    other.sampler.is_normalized = descriptor->sampler.is_normalized && !other.sampler.forces_unnormalized;
    descriptor->sampler = other.sampler;
    return true;
}

const Insn *handle_each(Cursor *cursor, const Insn *insn, HandleAct *act) {
    const SlotRef *sources = insn->detail->sources;
    for (Lanes rest = cursor->active, lanes; lanes_any(rest); rest &= ~lanes) {
        uint64_t handle = 0;
        lanes = register_alike(cursor->registers, sources[TEXTURE_HANDLE], rest, &handle);
        if (insn_has_source(insn, TEXTURE_SAMPLER))
            lanes = register_alike(cursor->registers, sources[TEXTURE_SAMPLER], lanes, &handle);
        Issue issue = {cursor_exec(cursor), insn, lanes_first(lanes)};
        Descriptor descriptor;
        if (!read_with_sampler(issue, &descriptor))
            return cursor->stop;
        for (unsigned warp = 0; warp < GROUP_WARPS; warp++)
            EACH_BIT (lane, lanes[warp])
                if (!act((Issue){issue.exec, insn, warp * WARP_SIZE + (unsigned)lane}, &descriptor))
                    return cursor->stop;
    }
    return insn + 1;
}
