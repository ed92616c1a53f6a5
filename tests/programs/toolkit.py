"""Finds the CUDA toolkit by its nvcc, or has meson skip the test."""

import shutil
import sys
from pathlib import Path

SKIPPED = 77


def find_toolkit():
    nvcc = shutil.which("nvcc")
    if not nvcc:
        print("there is no nvcc on the PATH")
        sys.exit(SKIPPED)
    return Path(nvcc).resolve().parents[1]
