#include "vm/texture/sample.h"

#include "vm/lanes/format.h"

#include <math.h>

enum { WEIGHT_STEPS = 256 };

/* For each face: the axis that it lies across, and those of its s and t, each with its direction. */
static const struct {
    uint8_t axes[3];
    int8_t signs[3];
} FACES[CUBE_FACES] = {{{0, 2, 1}, {1, -1, -1}}, {{0, 2, 1}, {-1, 1, -1}}, {{1, 0, 2}, {1, 1, 1}},
                       {{1, 0, 2}, {-1, 1, -1}}, {{2, 0, 1}, {1, 1, -1}},  {{2, 0, 1}, {-1, -1, -1}}};

unsigned cube_project(const double direction[3], double place[2]) {
    double x = fabs(direction[0]), y = fabs(direction[1]), z = fabs(direction[2]);
    unsigned axis = x > y && x > z ? 0 : y > z ? 1 : 2, face = 2 * axis + (direction[axis] < 0);
    for (unsigned i = 1; i < 3; i++)
        place[i - 1] = (FACES[face].signs[i] * direction[FACES[face].axes[i]] / fabs(direction[axis]) + 1) / 2;
    return face;
}

static bool is_normalized(const Sample *sample) {
    return sample->is_cubemap || (sample->descriptor->sampler.is_normalized && !sample->is_integral);
}

static double texels_per_unit(const Sample *sample, unsigned axis, unsigned level) {
    return is_normalized(sample) ? image_extent(&sample->descriptor->image, axis, level) : 1;
}

double sample_level_of(const Sample *sample, const double gradients[2][3]) {
    double squares[2] = {0};
    for (unsigned way = 0; way < 2; way++) {
        for (unsigned axis = 0; axis < sample->rank; axis++) {
            double texels = gradients[way][axis] * texels_per_unit(sample, axis, 0);
            squares[way] += texels * texels;
        }
    }
    return log2(fmax(squares[0], squares[1])) / 2;
}

/* A texel by its numbers, which may be out of range. */
typedef struct Spot {
    unsigned level;
    uint32_t layer;
    int64_t at[3];
} Spot;

static void cross_seam(int64_t side, Spot *spot) {
    unsigned face = spot->layer % CUBE_FACES;
    double direction[3], place[2];
    for (unsigned i = 0; i < 3; i++)
        direction[FACES[face].axes[i]] =
            FACES[face].signs[i] * (i ? (double)(2 * spot->at[i - 1] + 1 - side) : (double)side);
    spot->layer += cube_project(direction, place) - face;
    for (unsigned axis = 0; axis < 2; axis++)
        spot->at[axis] = word_clamp((int64_t)(place[axis] * (double)side), 0, side - 1);
}

/* Brings a texel's number into range. False where it is the border's. */
static bool fold(const Sample *sample, unsigned axis, int64_t extent, int64_t *at) {
    if (*at >= 0 && *at < extent)
        return true;
    Edge edge = sample->descriptor->sampler.edges[axis];
    if (edge == EDGE_BORDER || sample->descriptor->image.is_buffer)
        return false;
    int64_t phase = (*at % (2 * extent) + 2 * extent) % (2 * extent);
    *at = edge == EDGE_CLAMP || !is_normalized(sample) ? word_clamp(*at, 0, extent - 1)
          : edge == EDGE_WRAP || phase < extent        ? phase % extent
                                                       : 2 * extent - 1 - phase;
    return true;
}

static bool read_texel(const Sample *sample, Spot spot, Texel *texel) {
    const Image *image = &sample->descriptor->image;
    if (sample->is_cubemap && sample->descriptor->sampler.is_seamless)
        cross_seam(image_extent(image, 0, spot.level), &spot);
    for (unsigned axis = 0; axis < sample->rank; axis++) {
        if (!fold(sample, axis, image_extent(image, axis, spot.level), &spot.at[axis])) {
            *texel = image->is_buffer ? (Texel){0} : texel_of_border(sample->descriptor);
            return true;
        }
    }
    uint32_t size = image_texel_size(image);
    uint64_t row = ((uint64_t)spot.at[2] + spot.layer) * image_extent(image, 1, spot.level) + (uint64_t)spot.at[1];
    uint64_t address =
        image->levels[spot.level] + row * image_row_pitch(image, spot.level) + (uint64_t)spot.at[0] * size;
    char bytes[MOST_TEXEL_BYTES];
    if (!access_read(sample->issue.exec, sample->issue.insn, sample->issue.lane, SPACE_GLOBAL, address, bytes, size))
        return false;
    *texel = texel_decode(image, bytes);
    return true;
}

/* The first of the texels that it blends, and how much the next weighs along each axis. */
static Spot locate(const Sample *sample, unsigned level, bool blends, double weights[3]) {
    const double far = 0x1p40;
    Spot spot = {level, sample->layer};
    for (unsigned axis = 0; axis < sample->rank; axis++) {
        double place = sample->place[axis] * texels_per_unit(sample, axis, level);
        place = isnan(place) ? 0 : fmin(fmax(place, -far), far);
        place = blends ? floor((place - 0.5) * WEIGHT_STEPS + 0.5) / WEIGHT_STEPS : floor(place);
        weights[axis] = place - floor(place);
        spot.at[axis] = (int64_t)floor(place) + sample->offsets[axis];
    }
    return spot;
}

static bool may_blend(const Sample *sample) {
    const Image *image = &sample->descriptor->image;
    return !sample->is_integral && !image->is_buffer && !encoding_is_integer(image->encoding);
}

/* Adds a level's part. A texel of no weight is not read, so that a NaN beside a texel's centre stays out. */
static bool add_level(const Sample *sample, unsigned level, double share, double sums[CHANNELS]) {
    double weights[3];
    Spot first = locate(sample, level, sample->descriptor->sampler.blends_texels, weights);
    for (unsigned corner = 0; corner < 1U << sample->rank; corner++) {
        Spot spot = first;
        double weight = share;
        for (unsigned axis = 0; axis < sample->rank; axis++) {
            spot.at[axis] += corner >> axis & 1;
            weight *= corner >> axis & 1 ? weights[axis] : 1 - weights[axis];
        }
        Texel texel;
        if (weight == 0)
            continue;
        if (!read_texel(sample, spot, &texel))
            return false;
        for (unsigned i = 0; i < CHANNELS; i++)
            sums[i] += weight * f32_value(texel.words[i]);
    }
    return true;
}

static double choose_level(const Sample *sample) {
    const Sampler *sampler = &sample->descriptor->sampler;
    double level = fmin(fmax(sample->level + sampler->level_bias, sampler->least_level), sampler->greatest_level);
    level = fmin(fmax(level, 0), sample->descriptor->image.level_count - 1);
    double steps = sampler->blends_levels && may_blend(sample) ? WEIGHT_STEPS : 1;
    return floor(level * steps + 0.5) / steps;
}

bool sample_filter(const Sample *sample, Texel *result) {
    double level = choose_level(sample), sums[CHANNELS] = {0}, weights[3];
    unsigned lower = (unsigned)level;
    double share = level - lower;
    if (!may_blend(sample) || (share == 0 && !sample->descriptor->sampler.blends_texels))
        return read_texel(sample, locate(sample, lower, false, weights), result);
    if (!add_level(sample, lower, 1 - share, sums) || (share != 0 && !add_level(sample, lower + 1, share, sums)))
        return false;
    for (unsigned i = 0; i < CHANNELS; i++)
        result->words[i] = isnan(sums[i]) ? F32_NAN : f32_bits((float)sums[i]);
    return true;
}

bool sample_gather(const Sample *sample, unsigned component, Texel *result) {
    static const uint8_t STEPS[CHANNELS][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    double weights[3];
    Spot first = locate(sample, 0, true, weights);
    for (unsigned i = 0; i < CHANNELS; i++) {
        Texel texel;
        if (!read_texel(sample, (Spot){0, first.layer, {first.at[0] + STEPS[i][0], first.at[1] + STEPS[i][1]}}, &texel))
            return false;
        result->words[i] = texel.words[component];
    }
    return true;
}
