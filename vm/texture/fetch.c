/* tex and tld4. */
#include "vm/exec/fault.h"
#include "vm/lanes/format.h"
#include "vm/texture/sample.h"
#include "vm/texture/texture.h"

#include <math.h>
#include <sys/param.h>

static double read_float(Issue issue, unsigned source) {
    return f32_value((uint32_t)issue_read(issue, source));
}

/* A coordinate or a level, which has the instruction's second type. */
static double read_number(const Sample *sample, unsigned source) {
    return sample->is_integral ? (int32_t)issue_read(sample->issue, source) : read_float(sample->issue, source);
}

static void read_place(Sample *sample, Geometry geometry, double direction[3]) {
    Issue issue = sample->issue;
    for (unsigned axis = 0; axis < geometry.rank; axis++) {
        direction[axis] = sample->place[axis] = read_number(sample, TEXTURE_COORDINATES + axis);
        if (insn_has_source(issue.insn, TEXTURE_OFFSETS))
            sample->offsets[axis] = (int32_t)issue_read(issue, TEXTURE_OFFSETS + axis);
    }
    uint32_t faces = geometry.is_cubemap ? CUBE_FACES : 1, layers = sample->descriptor->image.layers / faces;
    uint32_t layer = geometry.is_layered && layers ? (uint32_t)issue_read(issue, TEXTURE_LAYER) : 0;
    sample->layer = MIN(layer, layers - 1) * faces + (geometry.is_cubemap ? cube_project(direction, sample->place) : 0);
}

/* On a cubemap, a gradient is that of the place on the face, which a small step measures. */
static void project_gradient(const Sample *sample, const double direction[3], double gradient[3]) {
    const double step = 0x1p-20;
    double moved[3], place[2];
    for (int sign = 1; sign >= -1; sign -= 2) {
        for (unsigned axis = 0; axis < 3; axis++)
            moved[axis] = direction[axis] + sign * step * gradient[axis];
        if (cube_project(moved, place) == sample->layer % CUBE_FACES)
            break;
    }
    for (unsigned axis = 0; axis < 2; axis++)
        gradient[axis] = (place[axis] - sample->place[axis]) / step;
}

static double read_level(const Sample *sample, Geometry geometry, const double direction[3]) {
    const Insn *insn = sample->issue.insn;
    if (!insn_has_source(insn, TEXTURE_GRADIENTS))
        return insn_has_source(insn, TEXTURE_LEVEL) ? read_number(sample, TEXTURE_LEVEL) : 0;
    double gradients[2][3] = {{0}};
    for (unsigned way = 0; way < 2; way++) {
        for (unsigned axis = 0; axis < geometry.rank; axis++)
            gradients[way][axis] = read_float(sample->issue, TEXTURE_GRADIENTS + 3 * way + axis);
        if (geometry.is_cubemap)
            project_gradient(sample, direction, gradients[way]);
    }
    return sample_level_of(sample, gradients);
}

static void write_results(Issue issue, const Texel *texel) {
    Type type = issue_mods(issue).types[0];
    uint32_t halves[CHANNELS];
    for (unsigned i = 0; i < CHANNELS; i++)
        halves[i] = f16_nearest(f32_value(texel->words[i]));
    for (size_t i = 0; i < issue.insn->detail->dest_count; i++)
        issue_write(issue, (unsigned)i,
                    type == TYPE_F16X2 ? halves[2 * i] | halves[2 * i + 1] << 16
                    : type == TYPE_F16 ? halves[i]
                                       : texel->words[i]);
}

static bool is_possible(Issue issue, const Descriptor *descriptor) {
    const char *name = issue.insn->detail->meaning.name;
    if (insn_has_source(issue.insn, TEXTURE_DEPTH))
        return ISSUE_FAULT(issue, FAULT_UNSUPPORTED, "%s with a depth to compare is not supported", name);
    if (insn_has_source(issue.insn, TEXTURE_GRADIENTS) && descriptor->sampler.is_anisotropic)
        return ISSUE_FAULT(issue, FAULT_UNSUPPORTED, "%s with anisotropic filtering is not supported", name);
    if (texture_op(issue.insn)->geometry.is_cubemap && !descriptor->image.is_cubemap)
        return ISSUE_FAULT(issue, FAULT_BAD_OPERAND, "%s needs a cubemap, and this texture is none", name);
    return true;
}

static bool fetch_lane(Issue issue, const Descriptor *descriptor) {
    if (!is_possible(issue, descriptor))
        return false;
    const TextureOp *op = texture_op(issue.insn);
    Geometry geometry = op->geometry;
    Sample sample = {issue, descriptor, geometry.is_cubemap ? 2 : geometry.rank, geometry.is_cubemap,
                     issue_mods(issue).types[1] == TYPE_S32};
    double direction[3] = {0};
    read_place(&sample, geometry, direction);
    sample.level = read_level(&sample, geometry, direction);
    Texel texel;
    if (!(op->gathers ? sample_gather(&sample, op->component, &texel) : sample_filter(&sample, &texel)))
        return false;
    write_results(issue, &texel);
    return true;
}

const Insn *op_texture_fetch(Cursor *cursor, const Insn *insn) {
    return handle_each(cursor, insn, fetch_lane);
}
