/* sample.h: addressing and filtering, by the formulas of the CUDA Programming Guide.
 * - A weight has eight fractional bits. The weighted sum is taken in f64 and rounded once.
 * - No coordinate, however large or undefined, reaches outside the image. */
#pragma once

#include "vm/exec/issue.h"
#include "vm/texture/texel.h"

/* What one lane asks of a texture. */
typedef struct Sample {
    Issue issue;
    const Descriptor *descriptor;
    unsigned rank;    /* 2 for a cubemap */
    bool is_cubemap;  /* `layer` then counts faces */
    bool is_integral; /* `place` counts texels, whatever the sampler says, and nothing is blended */
    uint32_t layer;
    double place[3];
    int32_t offsets[3]; /* in texels */
    double level;       /* before the sampler's bias */
} Sample;

/* Turns a direction into the face that it meets, and a place from 0 to 1 on it. */
unsigned cube_project(const double direction[3], double place[2]);
/* The level for the change of `place` along the screen's x and y. */
double sample_level_of(const Sample *sample, const double gradients[2][3]);

/* Both are false after a fault. */
bool sample_filter(const Sample *sample, Texel *result);
/* One component of the four texels that a bilinear filter would blend, in the order of `tld4`. */
bool sample_gather(const Sample *sample, unsigned component, Texel *result);
