/* Video instructions, from their text, so that selectors are read as a module gives them. Results are an H100's. */
#include "tests/lanes/evaluate.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>

typedef struct VideoRow {
    const char *instruction;
    uint32_t sources[3], want;
} VideoRow;

/* clang-format off */
static const VideoRow ROWS[] = {
    {"vabsdiff.u32.s32.u32 d, a.b0, b.b3", {0xbf4dfa0, 0x3e}, 0x60},
    {"vabsdiff.s32.u32.u32.sat d.b3, a, b.b3, c", {0x80000000, 0x6c1872ff, 0x242e}, 0x7f00242e},
    {"vabsdiff.u32.s32.s32.sat.min d, a.b2, b.b3, c", {0xd6, 0x1f5085c, 0x36eeb30d}, 1},
    {"vabsdiff2.s32.s32.u32 d.h10, a, b.h32, c", {0x43, 0x58e43ca, 0xffffff08}, 0x58e4387},
    {"vabsdiff4.s32.u32.u32 d, a, b.b3742, c", {0x3d0, 0xc51e916f, 0x73692}, 0xc56cd0},
    {"vadd.u32.u32.u32.sat d, a.b3, b", {0x5392cb0, 0xbcf319}, 0xbcf31e},
    {"vadd.u32.s32.s32.sat d.b3, a.b0, b.h1, c", {0x9ec8839e, 0x80000000, 0x1e}, 0xff00001e},
    {"vadd.u32.u32.u32.sat.min d, a, b, c", {0x93300d4, 0xfffffc46, 0xffffffe5}, 0x932fd1a},
    {"vadd2.s32.s32.s32 d, a.h32, b.h21, c", {0xff963aea, 0x10, 0xfffffffe}, 0x10ffa6},
    {"vadd4.s32.s32.s32.sat d.b3, a, b.b7116, c", {0x1dd5a2a8, 0x41, 0xfad658}, 0x1dfad658},
    {"vavrg2.u32.u32.u32.add d.h0, a.h31, b, c", {0x80000001, 0xf409ebc1, 0xffffffdd}, 0xb5be},
    {"vavrg4.s32.s32.u32.add d.b1, a, b.b1561, c", {0x12b, 0x18, 0xfffff86a}, 0xfffff86b},
    {"vmad.s32.s32.u32.sat d, a, b, c", {0xe9, 0x113, 0x4000002}, 0x400fa4d},
    {"vmad.s32.u32.s32 d, a.b1, -b.h1, c", {0x7946aa73, 0x7062aa88, 0x3db3ad2b}, 0x3d690c17},
    {"vmad.u32.u32.s32.sat.shr15 d, a, b, -c", {0x33, 0x80000000, 0xccbce493}, 0xffcd6686},
    {"vmad.u32.s32.s32.sat d, a.b3, b.b0, c", {0xfffffff5, 0xfffffffa, 0x5fec7619}, 0x5fec761f},
    {"vmad.s32.u32.u32.shr7 d, -a.b3, -b.h0, -c", {0x40000000, 0xea, 0x80000001}, 0x1000074},
    {"vmad.u32.u32.u32.sat d, -a.b3, -b.b3, -c", {0x41e15, 0x7b7e3c48, 0xfffffff9}, 7},
    {"vmad.u32.s32.u32.po.sat.shr15 d, a.b2, b.b3, c", {0x4adf8968, 0xffffffdd, 0x7fffffff}, 0xffff},
    {"vmad.s32.s32.u32.po.sat.shr7 d, a, b.b0, c", {0xea3e0000, 0x29, 0x82}, 0xf907dc01},
    {"vmad.s32.s32.s32.po.sat.shr15 d, a, b.b1, c", {0x80000001, 0x90faa000, 0xea6e1f33}, 0x5fd4dc},
    {"vmad.u32.s32.u32.po d, a.b0, b, c", {0x68222ed2, 0xd55e01e5, 0xfffffffb}, 0xa91ba8d6},
    {"vmad.s32.s32.u32.po.shr15 d, a.b2, b, c", {0xd1, 0x6f, 0x80000000}, 0xffff0000},
    {"vmad.u32.u32.u32.po.sat d, a, b.h0, c", {0x1c, 0x18000000, 0x42c77b}, 0x42c77c},
    {"vmax.u32.u32.u32 d, a, b.h0", {0x11, 0xffffffff}, 0xffff},
    {"vmax.u32.u32.u32 d.h1, a, b.b2, c", {0x200000, 0xffffffeb, 0xdc4000}, 0x204000},
    {"vmax.s32.s32.u32.sat.max d, a.b1, b.b3, c", {0x51b61707, 0x1ffffff, 0xe}, 0x17},
    {"vmax2.s32.u32.s32.add d.h10, a, b, c", {0xfffffc2c, 0xffffff98, 0x7fffffff}, 0x8001fc2a},
    {"vmax4.u32.s32.s32 d.b321, a.b0213, b.b2550, c", {0xfffffff5, 0x27c904ec, 0xfffffff2}, 0xff0404f2},
    {"vmin.u32.s32.s32 d, a.b3, b.b0", {0xfffffff1, 0xc80c1ab}, 0xffffffab},
    {"vmin.u32.u32.u32 d, a, b.b3, c", {0xe22360bc, 0xfffffff8, 0x14}, 0xff},
    {"vmin.u32.s32.u32.sat.max d, a, b.b1, c", {0xa, 0xa4, 0x80000001}, 0x80000001},
    {"vmin2.s32.u32.u32.add d.h10, a.h31, b, c", {0xff, 0x92001d52, 0x73}, 0x9273},
    {"vmin4.u32.s32.s32.sat d.b3210, a.b7376, b.b7432, c", {0xabfe425, 0x81a26c64, 0xfff37e50}, 0xa0000},
    {"vset.u32.s32.gt d, a, b.b0", {0x66e6b833, 0xfffffffd}, 1},
    {"vset.u32.s32.le d, a, b.b1, c", {0x39185213, 0x2ec87597, 0x14000000}, 0},
    {"vset.s32.u32.le.min d, a.b1, b.b0, c", {0xffffffde, 0x400001, 0x18}, 1},
    {"vset2.s32.u32.le.add d, a, b.h12, c", {0x80000001, 0x1bcae1e7, 0x80000000}, 0x80000002},
    {"vset4.u32.u32.lt.add d.b0, a.b4146, b.b2300, c", {0xfffffb4a, 0x24f3f, 0xffffffd9}, 0xffffffda},
    {"vshl.s32.u32.u32.sat.clamp d, a.b2, b.b0", {0x13c00000, 0x80000000}, 0xc0},
    {"vshl.s32.s32.u32.wrap d.b1, a, b.h0, c", {0xffffffe9, 0xffffffe5, 0x201}, 0x2001},
    {"vshl.u32.s32.u32.wrap.max d, a.h1, b, c", {0x9f117cbf, 0x12, 0xa0000000}, 0x7c440000},
    {"vshr.s32.s32.u32.sat.clamp d, a.h1, b.b2", {0x80000001, 2}, 0xffff8000},
    {"vshr.s32.u32.u32.clamp d.b3, a.h1, b.b2, c", {9, 0xe, 0xb6e7ec9d}, 0xe7ec9d},
    {"vshr.s32.u32.u32.wrap.add d, a, b.b3, c", {0x1e54, 0xf, 0x1ffffe}, 0x201e52},
    {"vsub.u32.u32.s32.sat d, a.b3, b", {0xbb792e3a, 0x80000001}, 0x800000ba},
    {"vsub.s32.u32.s32.sat d, a, b.h0, c", {7, 0x6f, 0xffffffd9}, 0xffffff98},
    {"vsub.u32.s32.s32.add d, a.h0, b.b1, c", {8, 0x80000001, 0x80000000}, 0x80000008},
    {"vsub2.s32.u32.s32 d.h0, a.h33, b, c", {0x80000001, 0xc84cbc, 0x5d3b}, 0xb40c},
    {"vsub4.u32.u32.s32.add d.b321, a.b4616, b.b3673, c", {0x80000000, 0xc8a75524, 0xfffe}, 0x101da},
    {"vabsdiff.u32.u32.s32.sat.max d, a, b.h1, c", {0xfffffef8, 0xb537efcc, 0xfffffff3}, 0x49c1},
    {"vshl.u32.u32.u32.sat.clamp.min d, a, b, c", {0x95789911, 3, 0xfffea5a0}, 0xfffea5a0},
};
/* clang-format on */

static uint64_t run_video(const VideoRow *row) {
    char text[256];
    int size = snprintf(text, sizeof text,
                        ".version 8.0\n.target sm_90\n.address_size 64\n.entry k() { .reg .b32 d, a, b, c; %s; }",
                        row->instruction);
    Module *module = module_read("video.ptx", text, (size_t)size);
    cr_assert_eq(module->diags.error_count, 0, "%s is refused", row->instruction);
    const Op *op = &module->functions.items[0].ops.items[0];
    LanePlan plan = lane_plan(op->mnemonic->form, op->mnemonic->mods, CPU_BASELINE);
    cr_assert(plan.takes_selectors);
    uint64_t sources[INSN_SOURCES] = {row->sources[0], row->sources[1], row->sources[2]};
    sources[op->operand_count - 1] = lane_selectors(op);
    uint64_t result = run_function(plan.first, op->mnemonic->mods, sources);
    module_free(module);
    return result;
}

Test(video, samples) {
    for (const VideoRow *row = ROWS; row < ROWS + sizeof ROWS / sizeof *ROWS; row++)
        cr_expect_eq(run_video(row), row->want, "%s gave %#" PRIx64, row->instruction, run_video(row));
}
