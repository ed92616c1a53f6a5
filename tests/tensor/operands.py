"""Matrix elements that press on each rule of the tensor cores. They are the same on every run."""

from __future__ import annotations

import random
from dataclasses import dataclass
from functools import cache

POOL_BYTES = 1024
# The bits of each float's exponent and fraction.
FLOATS = {
    "f16": (5, 10),
    "bf16": (8, 7),
    "tf32": (8, 23),
    "f32": (8, 23),
    "f64": (11, 52),
    "e4m3": (4, 3),
    "e5m2": (5, 2),
}
BITS = {name: 1 + sum(fields) for name, fields in FLOATS.items()}
BITS |= {"s32": 32, "s8": 8, "u8": 8, "s4": 4, "u4": 4, "b1": 1}


@dataclass(frozen=True)
class Flavour:
    """How floats are drawn. `scale` is -1 for products at the bottom of the result's range, and 1 for the top."""

    spread: int = 2
    zeros: float = 0
    specials: float = 0
    scale: int = 0
    is_lopsided: bool = False  # A is about subnormal, and B as large as can be
    is_greatest: bool = False  # positive, with the fraction all ones


FLAVOURS = (
    Flavour(),
    Flavour(spread=7),
    Flavour(spread=12, zeros=0.6),
    Flavour(spread=4, zeros=0.5, scale=-1),
    Flavour(zeros=0.5, scale=1),
    Flavour(zeros=0.2, specials=0.03),
    Flavour(zeros=0.9),
    Flavour(spread=0, is_greatest=True),
    Flavour(zeros=0.5, is_lopsided=True),
    Flavour(spread=12, zeros=0.8, scale=-1),
)


def _bias(kind: str) -> int:
    return (1 << FLOATS[kind][0] - 1) - 1


def _draw_float(rng: random.Random, kind: str, exponent: int, flavour: Flavour) -> int:
    exponent_bits, fraction_bits = FLOATS[kind]
    top, ones = (1 << exponent_bits) - 1, (1 << fraction_bits) - 1
    sign = rng.getrandbits(1) << exponent_bits + fraction_bits
    field = exponent + _bias(kind) + int(rng.random() * (2 * flavour.spread + 1)) - flavour.spread
    field, fraction, chance = min(max(field, 0), top - 1), rng.getrandbits(fraction_bits), rng.random()
    if flavour.is_greatest:
        return field << fraction_bits | ones
    if chance < flavour.zeros:
        return sign
    if chance < flavour.zeros + flavour.specials:
        return sign | top << fraction_bits | (fraction if rng.random() < 0.25 else 0)
    return sign | field << fraction_bits | fraction


@cache
def _pool(kind: str, exponent: int, flavour: Flavour) -> bytes:
    rng, size = random.Random(f"{kind} {exponent}"), BITS[kind] // 8
    count = 4 * POOL_BYTES // size
    return b"".join(_draw_float(rng, kind, exponent, flavour).to_bytes(size, "little") for _ in range(count))


def _exponent(matrix: str, kind: str, result: str, flavour: Flavour) -> int:
    if flavour.is_lopsided:
        return {"a": -_bias(kind), "b": _bias(kind), "c": -4}[matrix]
    product = flavour.scale * _bias(result) - 2 * abs(flavour.scale)
    return product if matrix == "c" else min(max(product // 2, -_bias(kind)), _bias(kind))


def elements(rng: random.Random, size: int, matrix: str, kind: str, result: str, flavour: Flavour) -> bytes:
    """`size` bytes of the matrix a, b or c. Some integer accumulators are about to overflow."""
    if kind == "s32" and flavour.zeros:
        return b"".join((2**31 + rng.getrandbits(12) - 2**11).to_bytes(4, "little") for _ in range(size // 4))
    if kind not in FLOATS:
        return rng.randbytes(size)
    pool, data = _pool(kind, _exponent(matrix, kind, result, flavour), flavour), b""
    while len(data) < size:
        start = 8 * int(rng.random() * 3 * POOL_BYTES / 8)
        data += pool[start : start + POOL_BYTES]
    return data[:size]


def metadata(rng: random.Random, size: int, kind: str, is_ordered: bool) -> bytes:
    """Legal indices of a sparse matrix."""
    pairs = [low | high << 2 for low in range(4) for high in range(4) if low < high or (low > high and not is_ordered)]
    pairs = [0b0100, 0b1110] if kind == "tf32" else pairs
    return bytes(pairs[byte % len(pairs)] | pairs[byte // 16 % len(pairs)] << 4 for byte in rng.randbytes(size))
