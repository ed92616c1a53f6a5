/* suld, sust and sured. */
#include "vm/exec/fault.h"
#include "vm/exec/handlers.h"
#include "vm/lanes/word.h"
#include "vm/texture/texel.h"
#include "vm/texture/texture.h"

#include <inttypes.h>

enum { MOST_BYTES = 16 };

/* One lane's access. */
typedef struct Visit {
    Issue issue;
    const Image *image;
    uint32_t size;
    int64_t place[3]; /* the byte in a row, the row, and the slice or layer */
} Visit;

static Visit visit_of(Issue issue, const Image *image) {
    const TextureOp *op = texture_op(issue.insn);
    Mods mods = issue_mods(issue);
    bool stores_texel = op->is_formatted && mods.combine == COMBINE_NONE;
    Visit visit = {issue, image, stores_texel ? image_texel_size(image) : mods_access_size(mods)};
    for (unsigned axis = 0; axis < op->geometry.rank; axis++)
        visit.place[axis] = (int32_t)issue_read(issue, TEXTURE_COORDINATES + axis);
    if (op->geometry.is_layered)
        visit.place[2] = (uint16_t)issue_read(issue, TEXTURE_LAYER);
    if (op->is_formatted)
        visit.place[0] *= visit.size;
    return visit;
}

static bool refuse_range(const Visit *visit, unsigned axis, int64_t extent) {
    const char *unit = axis == 0 ? "byte" : axis == 1 ? "row" : visit->image->layers ? "layer" : "slice";
    return ISSUE_FAULT(visit->issue, FAULT_OUT_OF_BOUNDS,
                       "%s reaches %s %" PRId64 " of a surface %s %" PRId64 " %s%s%s",
                       visit->issue.insn->detail->meaning.name, unit, visit->place[axis],
                       axis ? "that has" : "whose rows have", extent, unit, extent == 1 ? "" : "s",
                       axis || texture_op(visit->issue.insn)->is_formatted ? "" : "\nx counts bytes, and not elements");
}

/* Leaves 0 as the address of an access that is to be dropped. False after a fault. */
static bool locate(Visit *visit, uint64_t *address) {
    const Image *image = visit->image;
    Outside outside = texture_op(visit->issue.insn)->outside;
    int64_t row_size = (int64_t)image->extents[0] * image_texel_size(image);
    int64_t extents[3] = {row_size, image_extent(image, 1, 0),
                          image->layers ? image->layers : image_extent(image, 2, 0)};
    if (visit->place[0] % visit->size)
        return ISSUE_FAULT(visit->issue, FAULT_MISALIGNED,
                           "%s reaches byte %" PRId64
                           " of a row, which is not a multiple of %u\nx counts bytes, and not elements",
                           visit->issue.insn->detail->meaning.name, visit->place[0], visit->size);
    *address = 0;
    for (unsigned axis = 0; axis < 3; axis++) {
        int64_t last = axis ? extents[axis] - 1 : (row_size / visit->size - 1) * visit->size;
        if (visit->place[axis] >= 0 && visit->place[axis] <= last)
            continue;
        if (outside == OUTSIDE_TRAP)
            return refuse_range(visit, axis, extents[axis]);
        if (outside == OUTSIDE_ZERO || last < 0)
            return true;
        visit->place[axis] = word_clamp(visit->place[axis], 0, last);
    }
    uint64_t row = (uint64_t)(visit->place[2] * extents[1] + visit->place[1]);
    *address = image->levels[0] + row * image_row_pitch(image, 0) + (uint64_t)visit->place[0];
    return true;
}

static bool load(const Visit *visit, uint64_t address) {
    Issue issue = visit->issue;
    size_t size = type_size(issue_mods(issue).types[0]);
    char bytes[MOST_BYTES] = {0};
    if (address && !access_read(issue.exec, issue.insn, issue.lane, SPACE_GLOBAL, address, bytes, visit->size))
        return false;
    for (unsigned i = 0; i < issue.insn->detail->dest_count; i++) {
        uint64_t value = 0;
        memcpy(&value, bytes + i * size, size);
        issue_write(issue, i, value);
    }
    return true;
}

static bool store(const Visit *visit, uint64_t address) {
    Issue issue = visit->issue;
    Mods mods = issue_mods(issue);
    size_t size = type_size(mods.types[0]);
    uint32_t words[CHANNELS] = {0};
    for (unsigned i = 0; i < mods_element_count(mods); i++) {
        uint64_t value = issue_read(issue, TEXTURE_VALUES + i);
        memcpy((char *)words + i * size, &value, size);
    }
    if (texture_op(issue.insn)->is_formatted)
        texel_encode(visit->image, words);
    return access_write(issue.exec, issue.insn, issue.lane, SPACE_GLOBAL, address, words, visit->size);
}

static bool reduce(const Visit *visit, uint64_t address) {
    Issue issue = visit->issue;
    Mods mods = issue_mods(issue);
    uint64_t value = issue_read(issue, TEXTURE_VALUES);
    if (texture_op(issue.insn)->is_formatted && encoding_is_signed(visit->image->encoding))
        mods.types[0] = mods.types[0] == TYPE_B64 ? TYPE_S64 : TYPE_S32;
    char *to =
        access_resolve(issue.exec, issue.insn, issue.lane, SPACE_GLOBAL, address, visit->size, ACCESS_ATOMIC).host;
    if (to)
        atomic_reduce(mods, NULL, to, (const char *)&value, visit->size);
    return to != NULL;
}

static bool access_lane(Issue issue, const Descriptor *descriptor) {
    Visit visit = visit_of(issue, &descriptor->image);
    uint64_t address = 0;
    if (!locate(&visit, &address))
        return false;
    if (issue.insn->detail->dest_count)
        return load(&visit, address);
    return !address || (issue_mods(issue).combine == COMBINE_NONE ? store : reduce)(&visit, address);
}

const Insn *op_surface_access(Cursor *cursor, const Insn *insn) {
    return handle_each(cursor, insn, access_lane);
}
