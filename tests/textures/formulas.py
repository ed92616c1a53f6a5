"""Textures and surfaces, against the formulas in the CUDA Programming Guide's appendix on texture fetching."""

import itertools
import math
import struct
import unittest
from dataclasses import replace
from fractions import Fraction
from random import Random

from driver import (
    AS_INTEGER,
    BORDER,
    CLAMP,
    CUBEMAP,
    GATHER,
    LAYERED,
    MIRROR,
    NORMALIZED,
    SEAMLESS,
    SRGB,
    SURFACE,
    WRAP,
    Case,
    Device,
    DriverError,
    Image,
    Sampler,
    level_shape,
    pack,
)

DEVICE = Device()
D = "{%d0, %d1, %d2, %d3}"


def vector(first, count):
    return "{" + ", ".join(f"%a{first + min(i, count - 1)}" for i in range(4 if count == 3 else count)) + "}"


def drawn(shape, texel, flags=0, levels=0):
    """One channel of f32, as a function of x, y, z and the level."""
    sizes = [level_shape(shape, flags, level) for level in range(levels or 1)]
    data = [
        pack([float(texel(x, y, z, level)) for z in range(d) for y in range(h) for x in range(w)])
        for level, (w, h, d) in enumerate(sizes)
    ]
    return Image("f32", 1, shape, data, flags, "mipmap" if levels else "array")


def place(x, y=0, z=0, level=0):
    return 1 + x + 10 * y + 100 * z + 1000 * level


def answers(image, sampler, code, rows, results=1, kind="f"):
    data = DEVICE.run(Case(image, sampler, code, rows, results))
    return list(struct.unpack(f"<{len(data) // struct.calcsize(kind)}{kind}", data))


def folded(i, size, edge):
    if edge == BORDER:
        return i if 0 <= i < size else None
    return {
        CLAMP: min(max(i, 0), size - 1),
        WRAP: i % size,
        MIRROR: i % size if i // size % 2 == 0 else size - 1 - i % size,
    }[edge]


def filtered(shape, sampler, row):
    axes = []
    for size, edge, x in zip(shape, sampler.edges, row):
        x = Fraction(x) * (size if sampler.flags & NORMALIZED else 1) - Fraction(sampler.blends, 2)
        alpha = Fraction(round(x % 1 * 256), 256) * sampler.blends
        axes.append(
            [(folded(math.floor(x) + step, size, edge), weight) for step, weight in enumerate((1 - alpha, alpha))]
        )
    total = 0
    for corner in itertools.product(*axes):
        at, weights = zip(*corner)
        total += math.prod(weights) * (-7 if None in at else place(*at))
    return struct.unpack("<f", pack([float(total)]))[0]


class Textures(unittest.TestCase):
    def test_addressing_and_filtering(self):
        random = Random(1)
        for shape, edge, blends, flags in itertools.product(
            ((7,), (5, 3), (3, 5, 2)), range(4), (False, True), (0, NORMALIZED)
        ):
            if not flags and edge in (WRAP, MIRROR):
                continue
            sampler = Sampler((edge,) * 3, blends, flags, border=(-7.0,) * 4)
            rows = [[random.randrange(-8191, 12288, 2) / (4096 if flags else 1024) for _ in shape] for _ in range(100)]
            code = f"tex.{len(shape)}d.v4.f32.f32 {D}, [%t, {vector(0, len(shape))}]"
            with self.subTest(shape=shape, sampler=sampler):
                self.assertEqual(
                    answers(drawn(shape, place), sampler, code, rows), [filtered(shape, sampler, row) for row in rows]
                )

    def test_wild_coordinates_stay_inside(self):
        rows = [[x, y] for x in (math.inf, -math.inf, math.nan, 3e38) for y in (-3e38, math.nan)]
        for edge in range(3):
            got = answers(
                drawn((4, 4), place),
                Sampler((edge,) * 3, True, NORMALIZED),
                f"tex.2d.v4.f32.f32 {D}, [%t, {vector(0, 2)}]",
                rows,
            )
            self.assertTrue(all(1 <= value <= 34 for value in got), got)

    def test_formats(self):
        for format_, flags, texels, kind, wanted in (
            ("u8", 0, b"\x00\x33\xff", "f", [0, 0.2, 1]),
            ("s8", 0, b"\x80\x81\x7f", "f", [-1, -1, 1]),
            ("u16", 0, struct.pack("<3H", 0, 13107, 65535), "f", [0, 0.2, 1]),
            ("s16", AS_INTEGER, struct.pack("<3h", -5, 0, 7), "i", [-5, 0, 7]),
            ("f16", 0, struct.pack("<3e", -2.5, 65504, 2**-24), "f", [-2.5, 65504, 2**-24]),
            ("u8", SRGB, b"\x00\x0a\xff", "f", [0, 10 / 255 / 12.92, 1]),
        ):
            code = f"tex.1d.v4.{'f32' if kind == 'f' else 's32'}.s32 {D}, [%t, {{%a0}}]"
            got = answers(Image(format_, 1, (3,), [texels]), Sampler(flags=flags), code, [[0], [1], [2]], kind=kind)
            self.assertEqual(struct.pack(f"3{kind}", *got), struct.pack(f"3{kind}", *wanted), format_)
        packed = Image("1010102", 4, (1,), [pack([1023 | 0 << 10 | 1023 << 20 | 3 << 30])])
        self.assertEqual(answers(packed, Sampler(), f"tex.1d.v4.f32.s32 {D}, [%t, {{%a0}}]", [[0]], 4), [1, 0, 1, 1])
        pair = Image("f32", 2, (1,), [pack([1.5, -2.0])])
        self.assertEqual(
            answers(pair, Sampler(), "tex.1d.v2.f16x2.s32 {%d0, %d1}, [%t, {%a0}]", [[0]], kind="e"), [1.5, -2]
        )

    def test_linear_memory_has_zeros_around_it(self):
        line = replace(drawn((4,), place), memory="linear")
        self.assertEqual(answers(line, Sampler(), f"tex.1d.v4.f32.s32 {D}, [%t, {{%a0}}]", [[-1], [3], [4]]), [0, 4, 0])
        rows = replace(drawn((8, 2), place), shape=(5, 2), memory="pitched")
        self.assertEqual(answers(rows, Sampler(), f"tex.2d.v4.f32.f32 {D}, [%t, {vector(0, 2)}]", [[7.0, 1.0]]), [15])

    def test_layers_offsets_and_gathers(self):
        code = f"tex.a2d.v4.f32.f32 {D}, [%t, {vector(0, 3)}], {vector(3, 2)}"
        self.assertEqual(
            answers(drawn((4, 4, 3), place, LAYERED), Sampler(), code, [[1, 1.5, 2.5, 2, -1], [9, 0.5, 0.5, 0, 0]]),
            [114, 201],
        )
        code = f"tld4.r.2d.v4.f32.f32 {D}, [%t, {vector(0, 2)}]"
        self.assertEqual(answers(drawn((4, 4), place, GATHER), Sampler(), code, [[2.0, 1.0]], 4), [12, 13, 3, 2])

    def test_levels(self):
        image = drawn((16, 16), lambda x, y, z, level: level, levels=4)
        blending = Sampler(blends=True, flags=NORMALIZED, blends_levels=True)
        code = f"tex.level.2d.v4.f32.f32 {D}, [%t, {vector(0, 2)}], %a2"
        rows = [[0.5, 0.5, level] for level in (-1.0, 0.25, 1.75, 9.0)]
        self.assertEqual(answers(image, blending, code, rows), [0, 0.25, 1.75, 3])
        self.assertEqual(answers(image, replace(blending, blends_levels=False), code, rows), [0, 0, 2, 3])
        self.assertEqual(answers(image, replace(blending, bias=0.5, clamp=(0.5, 2)), code, rows), [0.5, 0.75, 2, 2])
        code = f"tex.grad.2d.v4.f32.f32 {D}, [%t, {vector(0, 2)}], {vector(2, 2)}, {vector(4, 2)}"
        self.assertEqual(answers(image, blending, code, [[0.5, 0.5, 0.125, 0.0, 0.0, 0.25]]), [2])
        cube = drawn((16, 16, 6), lambda x, y, z, level: level, CUBEMAP, 4)
        code = f"tex.grad.cube.v4.f32.f32 {D}, [%t, {vector(0, 3)}], {vector(3, 3)}, {vector(6, 3)}"
        self.assertEqual(answers(cube, blending, code, [[0.0, 0.0, 1.0, 0.25, 0.0, 0.0, 0.0, 0.0, 0.0]]), [1])

    def test_cubemaps(self):
        image, code = drawn((4, 4, 6), place, CUBEMAP), f"tex.cube.v4.f32.f32 {D}, [%t, {vector(0, 3)}]"
        s, t = 0.75, -0.25  # texel (3, 1) of each face
        rows = [[1.0, -t, -s], [-1.0, -t, s], [s, 1.0, t], [s, -1.0, -t], [s, -t, 1.0], [-s, -t, -1.0]]
        self.assertEqual(
            answers(image, Sampler(flags=NORMALIZED), code, rows), [place(3, 1, face) for face in range(6)]
        )
        seam = [[1.0, -t, 1.0]]
        self.assertEqual(
            answers(image, Sampler(blends=True, flags=NORMALIZED | SEAMLESS), code, seam),
            [(place(3, 1, 4) + place(0, 1, 0)) / 2],
        )

    def test_queries(self):
        image = drawn((8, 4, 2), place, levels=2)
        code = "txq.width.b32 %d0, [%t]; txq.level.height.b32 %d1, [%t], %a0; "
        code += "txq.num_mipmap_levels.b32 %d2, [%t]; istypep.texref %p, %t; selp.b32 %d3, 1, 0, %p"
        self.assertEqual(answers(image, Sampler(), code, [[1]], 4, "i"), [8, 2, 2, 1])
        self.assertEqual(answers(drawn((8, 4), place, SURFACE), None, "suq.height.b32 %d0, [%t]", [[0]], kind="i"), [4])

    def test_surfaces(self):
        image, rows = drawn((3, 2), place, SURFACE), [[8, 1], [12, 1], [-4, 0]]
        for outside, wanted in ("zero", [13, 0, 0]), ("clamp", [13, 13, 1]):
            self.assertEqual(
                answers(image, None, f"suld.b.2d.b32.{outside} {{%d0}}, [%t, {vector(0, 2)}]", rows), wanted
            )
        code = f"sust.b.2d.b32.zero [%t, {vector(0, 2)}], {{%a2}}"
        self.assertEqual(answers(image, None, code, [[4, 1, 0.5], [12, 0, 9.0]], 0), [1, 2, 3, 11, 0.5, 13])
        counters = Image("s32", 1, (2,), [pack([5, 5])], SURFACE)
        self.assertEqual(
            answers(counters, None, "sured.b.add.1d.s32.trap [%t, {%a0}], %a1", [[4, 2]] * 3, 0, "i"), [5, 11]
        )
        self.assertEqual(
            answers(counters, None, "sured.p.min.1d.b32.trap [%t, {%a0}], %a1", [[1, -2]], 0, "i"), [5, -2]
        )
        code = f"sust.p.1d.v4.b32.trap [%t, {{%a0}}], {vector(1, 4)}"
        self.assertEqual(
            answers(Image("unorm8x4", 4, (1,), [bytes(4)], SURFACE), None, code, [[0, 0.2, 7.0, -1.0, 1.0]], 0, "B"),
            [51, 255, 0, 255],
        )

    def test_faults(self):
        image = drawn((3, 2), place, SURFACE)
        for sampler, code, row in (
            (None, f"suld.b.2d.b32.trap {{%d0}}, [%t, {vector(0, 2)}]", [12, 0]),
            (None, f"suld.b.2d.b32.zero {{%d0}}, [%t, {vector(0, 2)}]", [2, 0]),
            (None, f"tex.1d.v4.f32.s32 {D}, [%t, {{%a0}}]", [0]),
            (Sampler(), f"tex.cube.v4.f32.f32 {D}, [%t, {vector(0, 3)}]", [1.0, 0, 0]),
            (Sampler(), f"mov.b64 %t, 0; tex.1d.v4.f32.s32 {D}, [%t, {{%a0}}]", [0]),
        ):
            with self.subTest(code), self.assertRaisesRegex(DriverError, "cuMemcpyDtoH_v2=7"):
                answers(image, sampler, code, [row])
            DEVICE.reset()


if __name__ == "__main__":
    unittest.main()
