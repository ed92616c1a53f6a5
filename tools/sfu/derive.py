"""Measures a GPU's special-function unit, and prints vm/lanes/sfu_tables.c. vm/lanes/sfu.h describes the model.

A result is the truncation of c0 + c1 * x + c2 * square(x), so each one bounds that sum from both sides. Least squares
over a segment come close enough to name the integers c1 and c2, and the bounds then leave one c0 with the function's
bias in its low bits. Every row printed reproduces every result measured in its segment.
"""

# Only these scripts need NumPy, so the type checker may lack it.
# mypy: disable-error-code="import-not-found"

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from gpu import Device
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.int64]
Row = tuple[int, int, int]

X_BITS = 17
C1_BITS = 17
LOW_BITS = 9
BIAS_BITS = 12
BINADE = 1 << 23
ONE = 127 * BINADE
TURNS_IN_A_RADIAN = float(np.float32(1 / (2 * np.pi)))


@dataclass(frozen=True)
class Stretch:
    """Inputs whose `place` is a segment's number and then x. The sum is in units of 2^-scale."""

    inputs: range
    place: Callable[[Integers], Integers]
    scale: int


@dataclass(frozen=True)
class Function:
    """`grain` is the least step, in the sum's units, that a result can show."""

    name: str
    instruction: str
    bias: int
    stretches: tuple[Stretch, ...]
    grain: int = 1


def value_of(bits: Integers) -> NDArray[np.float64]:
    return bits.astype(np.uint32).view(np.float32).astype(np.float64)


def binade(exponent: int, segment_bits: int, scale: int) -> Stretch:
    """Leaves out the power of two, which may be a special case."""
    first = ONE + exponent * BINADE
    return Stretch(range(first + 1, first + BINADE), lambda bits: (bits - first << segment_bits) >> 6, scale)


def quarter_turn_place(bits: Integers) -> Integers:
    product = (value_of(bits) * TURNS_IN_A_RADIAN).view(np.int64)
    return ((product >> 29 << 29).view(np.float64) * 2**25).astype(np.int64)


TANH_SEGMENT_BITS = (0, 0, 0, 1, 1, 2, 2, 2, 3, 4, 3)
TANH_SCALES = (38, 38, 38, 38, 38, 38, 38, 37, 37, 39, 39)
TANH = tuple(map(binade, range(-8, 3), TANH_SEGMENT_BITS, TANH_SCALES))
QUARTER_TURN = Stretch(range(ONE - 8 * BINADE, 0x3FC90FDB, 3), quarter_turn_place, 38)
FUNCTIONS = (
    Function("RCP", "rcp.approx.ftz.f32", 0xFCF, (binade(0, 7, 40),)),
    Function("RSQRT", "rsqrt.approx.ftz.f32", 0xFFF, (binade(0, 6, 40), binade(1, 6, 40))),
    Function("SQRT", "sqrt.approx.ftz.f32", 0xFFF, (binade(0, 6, 40), binade(1, 6, 40))),
    Function("EX2", "ex2.approx.ftz.f32", 0x7E2, (binade(0, 6, 37),)),
    Function("LG2", "lg2.approx.ftz.f32", 0x345, (binade(0, 6, 38),), grain=4),
    Function("SIN", "sin.approx.ftz.f32", 0, (QUARTER_TURN,)),
    Function("TANH", "tanh.approx.f32", 0, TANH),
)


def square(x: Integers) -> Integers:
    total = (x >> 9) ** 2 >> 1
    for bit in range(2, 9):
        total += (x >> bit & 1) * (x >> (18 - bit))
    return total


def fit(x: Integers, least: NDArray[np.float64], step: NDArray[np.float64], bias: int) -> Row:
    """Coefficients that put each sum in [least, least + step)."""
    squares = square(x)
    _, slope, curve = np.linalg.lstsq(np.stack([np.ones(len(x)), x, squares], 1), least + step / 2, rcond=None)[0]
    for nudge_1, nudge_2 in itertools.product((0, -1, 1), repeat=2):
        c1, c2 = round(slope) + nudge_1, round(curve) + nudge_2
        rest = least - c1 * x - c2 * squares
        c0 = int(rest.max()) + (bias - int(rest.max())) % (1 << BIAS_BITS)
        if c0 < (rest + step).min():
            return c0, c1, c2
    sys.exit("a segment does not fit the model")


def rows(device: Device, function: Function, stretch: Stretch) -> Iterator[Row]:
    results = device.sweep(function.instruction, stretch.inputs).astype(np.int64)
    places = stretch.place(np.arange(stretch.inputs.start, stretch.inputs.stop, stretch.inputs.step))
    least = value_of(results) * 2.0**stretch.scale
    step = np.maximum(2.0 ** ((results >> 23) - 150 + stretch.scale), function.grain)
    edges = np.searchsorted(places >> X_BITS, range((places[-1] >> X_BITS) + 2))
    for first, end in itertools.pairwise(edges):
        yield fit(places[first:end] % (1 << X_BITS), least[first:end], step[first:end], function.bias)


def print_array(name: str, words: list[int]) -> None:
    print(f"\nconst uint32_t {name}[{len(words)}] = {{")
    for start in range(0, len(words), 8):
        print("   ", *(f"{word:#010x}," for word in words[start : start + 8]))
    print("};")


def main() -> None:
    device = Device()
    print('/* Measured on a GPU by tools/sfu/derive.py. */\n#include "vm/lanes/sfu.h"\n\n/* clang-format off */')
    for function in FUNCTIONS:
        table = [row for stretch in function.stretches for row in rows(device, function, stretch)]
        print_array(f"SFU_{function.name}_C0", [c0 >> LOW_BITS for c0, _, _ in table])
        print_array(f"SFU_{function.name}_SLOPES", [abs(c2) << C1_BITS | abs(c1) for _, c1, c2 in table])


if __name__ == "__main__":
    main()
