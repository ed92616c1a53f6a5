"""Prints a digest of each approximate instruction's results for all 2^32 words. On a GPU it prints h100.txt."""

from __future__ import annotations

import hashlib

from gpu import Device

RUN_LENGTH = 4096
OPCODES = ("rcp", "rsqrt", "sqrt", "ex2", "lg2", "sin", "cos", "div")
WITH_AND_WITHOUT_FTZ = (*(f"{opcode}.approx" for opcode in OPCODES), "div.full")
INSTRUCTIONS = (
    *(f"{name}{ftz}.f32" for name in WITH_AND_WITHOUT_FTZ for ftz in ("", ".ftz")),
    *("tanh.approx.f32", "rcp.approx.ftz.f64", "rsqrt.approx.ftz.f64", "rsqrt.approx.f64"),
)
# Elements of a pair are independent, and these words give each of them every value.
PAIRS = ("ex2.approx.f16x2", "ex2.approx.ftz.bf16x2", "tanh.approx.f16x2", "tanh.approx.bf16x2")
PAIR_INPUTS = range(0, 1 << 32, 0x10001)


def main() -> None:
    device = Device()
    for instruction in (*INSTRUCTIONS, *PAIRS):
        hashes = device.sweep(instruction, PAIR_INPUTS if instruction in PAIRS else range(1 << 32), RUN_LENGTH)
        print(f"{instruction:24}{hashlib.sha256(hashes.tobytes()).hexdigest()[:32]}", flush=True)


if __name__ == "__main__":
    main()
