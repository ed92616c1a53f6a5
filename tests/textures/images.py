"""Texels and coordinates that show what a texture unit does. They are the same on every run."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Sequence
from random import Random

from driver import CUBEMAP, FORMATS, LAYERED, Image, level_shape, pack

INF, NAN = math.inf, math.nan
ODD_FLOATS = (0.0, -0.0, 1.0, -1.0, INF, -INF, NAN, -NAN, 1e-40, -1e-40, 1e-30, -1e-30, -1e-8, 1e-8, 3e38, -3e38)
LARGE_FLOATS = tuple(sign * (2.0**power + 0.3) for power in (7, 10, 14, 15, 16, 17, 20, 22, 23, 24, 31, 32, 40) for sign in (1, -1))


def drawn(shape: tuple[int, ...], texel: Callable[[int, int, int, int], Sequence[float]], flags: int = 0, levels: int = 0) -> Image:
    """Four channels of f32, each texel a function of x, y, z and the level."""
    data = []
    for level in range(levels or 1):
        width, height, depth = level_shape(shape, flags, level)
        places = ((x, y, z) for z in range(depth) for y in range(height) for x in range(width))
        data.append(b"".join(struct.pack("<4f", *texel(*place, level)) for place in places))
    return Image("f32", 4, shape, data, flags, "mipmap" if levels else "array")


def ramp(shape: tuple[int, ...], flags: int = 0, levels: int = 0) -> Image:
    """Each texel holds its own place, counted from 1."""
    return drawn(shape, lambda *place: [part + 1 for part in place], flags, levels)


def one_hot(shape: tuple[int, ...], slice_: int = 0, hot_level: int = 0, flags: int = 0, levels: int = 0) -> Image:
    """A fetch gives the weights of the four texels in the even or the odd slices of one level."""

    def texel(x: int, y: int, z: int, level: int) -> list[float]:
        return [256 * (i == x % 2 + y % 2 * 2 and z % 2 == slice_ and level == hot_level) for i in range(4)]

    return drawn(shape, texel, flags, levels)


def random_float(random: Random, format_: str, flavour: str) -> bytes:
    exponent_bits, fraction_bits = (8, 23) if format_ == "f32" else (5, 10)
    top = (1 << exponent_bits) - 1
    low, high = {
        "binade": (top // 2, top // 2),
        "tiny": (0, 3),
        "huge": (top - 2, top - 1),
        "wide": (top // 2 - 14, top // 2 + 14),
    }.get(flavour, (top // 2 - 3, top // 2 + 3))
    exponent, fraction = random.randint(low, high), random.getrandbits(fraction_bits)
    if flavour == "special" and random.random() < 0.5:
        exponent, fraction = random.choice(((0, 0), (0, 0), (0, 0), (0, 0), (0, fraction), (top, 0), (top, fraction)))
    sign = flavour not in ("binade", "positive") and random.getrandbits(1)
    return ((sign << exponent_bits | exponent) << fraction_bits | fraction).to_bytes(FORMATS[format_][1], "little")


def noise(random: Random, format_: str, channels: int, shape: tuple[int, ...], flavour: str = "", flags: int = 0, levels: int = 0) -> Image:
    data = []
    for level in range(levels or 1):
        count = math.prod(level_shape(shape, flags, level)) * channels
        if format_ in ("f16", "f32"):
            data.append(b"".join(random_float(random, format_, flavour) for _ in range(count)))
        else:
            data.append(random.randbytes(count * FORMATS[format_][1]))
    return Image(format_, channels, shape, data, flags, "mipmap" if levels else "array")


def nudged(random: Random, value: float) -> float:
    """An f32 within two places of it."""
    bits = int.from_bytes(pack([float(value)]), "little")
    return struct.unpack("<f", pack([bits + random.randint(-2, 2)]))[0] if value else 0.0


def coordinate(random: Random, size: int, is_normalized: bool) -> float:
    """Mostly within or near the texture, and often where a texel or a weight changes."""
    texel = random.choice((random.randrange(size), random.randrange(size), random.randint(-2 * size - 2, 3 * size + 2), -1, size - 1))
    fraction = random.choice((random.random(), 0, 0.5, random.randrange(512) / 512, random.randrange(1, 512, 2) / 512))
    return nudged(random, (texel + fraction) / (size if is_normalized else 1))


def inside(random: Random, shape: tuple[int, ...], count: int) -> list[list[float]]:
    """Coordinates that need no rounding, between the outermost texels' centres."""
    return [[0.5 + random.randint(0, 256 * (size - 1)) / 256 for size in shape] for _ in range(count)]


def geometry_of(image: Image) -> str:
    if image.flags & CUBEMAP:
        return "acube" if image.flags & LAYERED else "cube"
    return f"a{1 + bool(image.shape[1])}d" if image.flags & LAYERED else f"{len(image.shape)}d"
