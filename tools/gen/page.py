"""Puts a page's style sheets and scripts into it, and writes it as two C strings: before its data, and after.

Usage: page.py PAGE.html OUTPUT.c
"""

import re
import sys
import textwrap
from pathlib import Path

DATA_MARK = "@DATA@"
REFERENCES = {"style": r'<link rel="stylesheet" href="([^"]+)">', "script": r'<script src="([^"]+)"></script>'}


def inline(page: str, folder: Path, tag: str) -> str:
    def element(reference: re.Match[str]) -> str:
        path = folder / reference[1]
        text = path.read_text(encoding="utf-8")
        if f"</{tag}" in text.lower() or "<!--" in text:
            sys.exit(f"{path}: '</{tag}' and '<!--' cannot stand inside a page")
        return f"<{tag}>\n{text}</{tag}>"

    return re.sub(REFERENCES[tag], element, page)


def c_string(name: str, text: str) -> str:
    numbers = ", ".join(str(byte) for byte in text.encode() + b"\0")
    return f"const unsigned char {name}[] = {{\n{textwrap.fill(numbers, 120)}\n}};\n"


def main() -> None:
    source, output = map(Path, sys.argv[1:])
    page = source.read_text(encoding="utf-8")
    for tag in REFERENCES:
        page = inline(page, source.parent, tag)
    before, after = page.split(DATA_MARK)
    output.write_text(c_string("page_before_data", before) + c_string("page_after_data", after), encoding="utf-8")


if __name__ == "__main__":
    main()
