"""Prints an ASCII file's bytes as the items of a C array's initializer: embed.py FILE."""

import sys
from pathlib import Path

for line in Path(sys.argv[1]).read_text(encoding="ascii").splitlines(keepends=True):
    print("".join(f"{ord(character)}," for character in line))
