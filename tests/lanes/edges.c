/* Where the ISA leaves a result open, or a host would give another. Results are an H200's. */
#include "tests/lanes/evaluate.h"

#include <criterion/criterion.h>

/* clang-format off */
Test(edges, division_by_zero_and_overflow) {
    EXPECT_ROWS(
        {"div.s16", {0x7fff, 0}, 0xffff},
        {"div.u32", {0xfffffffe, 0}, 0xffffffff},
        {"rem.s32", {0xfffffffe, 0}, 0xffffffff},
        {"div.s64", {0xffffffffffffffff, 0}, 0xffffffffffffffff},
        {"rem.u64", {0xffffffffffffffff, 0}, 0xffffffffffffffff},
        {"div.s32", {0x80000000, 0xffffffff}, 0x80000000},
        {"rem.s32", {0x80000000, 0xffffffff}, 0},
        {"div.s64", {0x8000000000000000, 0xffffffffffffffff}, 0x8000000000000000},
        {"rem.s64", {0x8000000000000000, 0xffffffffffffffff}, 0},
        {"rem.s32", {0xffffffff, 0x80000000}, 0xffffffff});
}

Test(edges, counts_beyond_the_width) {
    EXPECT_ROWS(
        {"shl.b32", {1, 0x20}, 0},
        {"shr.s32", {0xffffffff, 0x21}, 0xffffffff},
        {"shr.u64", {1, 0x40}, 0},
        {"shf.l.clamp.b32", {0x7fffffff, 0x10000, 0x40}, 0x7fffffff},
        {"shf.r.wrap.b32", {0x7fffffff, 0x10000, 0x40}, 0x7fffffff},
        {"bfe.u32", {0xffffffff, 0x100, 0x10}, 0xffff},
        {"bfe.s64", {0x9e3779b97f4a7c15, 0x41, 0x100}, 0xffffffffffffffff},
        {"bfi.b32", {0x6bf3e577, 0x59cd37a5, 0, 0xffffffff}, 0x6bf3e577},
        {"fns.b32", {2, 0x20, 2}, 0xffffffff});
}

Test(edges, flushing_follows_rounding_to_full_precision) {
    EXPECT_ROWS(
        {"mul.ftz.f32", {0x2000000, 0x3dffffff}, 0},
        {"mul.ftz.f32", {0x2800001, 0x3d7ffffe}, 0x800000},
        {"fma.rn.ftz.f32", {0x1000000, 0x3effffff, 0x807fffff}, 0},
        {"div.rp.ftz.f32", {0x800000, 0x3f800001}, 0},
        {"mul.ftz.f16", {0x1000, 0x2fff}, 0},
        {"cvt.rn.ftz.f32.f64", {0x380fffffefffffff}, 0},
        {"cvt.rn.ftz.f32.f64", {0x380ffffff0000000}, 0x800000},
        {"cvt.rp.ftz.f16.f32", {1}, 1});
}

Test(edges, which_nan_survives) {
    EXPECT_ROWS(
        {"add.f64", {0xfff25c3691e2d4b8, 0x7ffda3c96e1d2b47}, 0x7ffda3c96e1d2b47},
        {"sub.f64", {0xfff25c3691e2d4b8, 0x7ffda3c96e1d2b47}, 0x7ffda3c96e1d2b47},
        {"mul.rn.f64", {0x7ffda3c96e1d2b47, 0xfff25c3691e2d4b8}, 0xfffa5c3691e2d4b8},
        {"div.rn.f64", {0x7ffda3c96e1d2b47, 0xfff25c3691e2d4b8}, 0x7ffda3c96e1d2b47},
        {"min.f64", {0x7ffda3c96e1d2b47, 0xfff25c3691e2d4b8}, 0xfffa5c3691e2d4b8},
        {"fma.rn.f64", {0xfff25c3691e2d4b8, 0x3fe0000000000000, 0x7ffda3c96e1d2b47}, 0x7ffda3c96e1d2b47},
        {"mul.rn.f64", {0x8000000000000000, 0xfff0000000000000}, 0xfff8000000000000},
        {"neg.f64", {0x7ffda3c96e1d2b47}, 0x7ffda3c96e1d2b47},
        {"abs.f32", {0x7fed1e4b}, 0x7fffffff},
        {"neg.f16", {0x7f68}, 0x7fff},
        {"cvt.f32.f32", {0x7fed1e4b}, 0x7fed1e4b},
        {"cvt.f32.bf16", {0x7fed}, 0x7fed0000},
        {"cvt.f32.f16", {0x7f68}, 0x7fffffff},
        {"cvt.f64.f32", {0x7fed1e4b}, 0x7ffda3c960000000},
        {"cvt.ftz.f64.f32", {0x7fed1e4b}, 0x7fffffffe0000000},
        {"cvt.rn.f16.f64", {0x7ffda3c96e1d2b47}, 0x7f68},
        {"cvt.rn.tf32.f32", {0x7fed1e4b}, 0x7fffe000},
        {"cvt.rna.satfinite.tf32.f32", {0x7fed1e4b}, 0x7fece000},
        {"fma.rn.oob.f16", {0x7ff7, 0xfff7, 0x7c00}, 0});
}

Test(edges, zeros_have_an_order) {
    EXPECT_ROWS(
        {"min.f32", {0, 0x80000000}, 0x80000000},
        {"max.f32", {0x80000000, 0}, 0},
        {"min.f64", {0, 0x8000000000000000}, 0x8000000000000000},
        {"testp.normal.f32", {0}, 1});
}

Test(edges, conversions_to_integers_saturate) {
    EXPECT_ROWS(
        {"cvt.rzi.s32.f32", {0x4f000000}, 0x7fffffff},
        {"cvt.rzi.u32.f32", {0xbf800000}, 0},
        {"cvt.rzi.s32.f32", {0x7fed1e4b}, 0},
        {"cvt.rzi.u64.f32", {0x7fed1e4b}, 0x8000000000000000},
        {"cvt.rzi.s32.f64", {0x7ffda3c96e1d2b47}, 0x80000000},
        {"cvt.rzi.s64.f64", {0x43e0000000000000}, 0x7fffffffffffffff},
        {"cvt.rni.s32.f32", {0x40200000}, 2});
}

Test(edges, subnormals_are_scaled_for_the_special_function_unit) {
    EXPECT_ROWS(
        {"rsqrt.approx.f32", {1}, 0x64b504f2},
        {"sqrt.approx.f32", {1}, 0x1a3504f3},
        {"lg2.approx.f32", {1}, 0xc3150000},
        {"ex2.approx.f32", {0xc3020000}, 0x80000});
}
