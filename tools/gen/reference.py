"""Keeps the tables at the end of docs/isa.md true to the table of forms: reference.py [--check] PAGE FILE.forms..."""

from __future__ import annotations

import argparse
import itertools
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from forms import operands_syntax, pattern_syntax
from pattern import Slot
from table import Form, Gate, Table, TableError, read_table

MARK = "<!-- The rest is written by tools/gen/reference.py. -->"
NEWEST_TARGET = 90


def shorten(slot: Slot) -> Slot:
    """The dozens of shapes of `wgmma`, which differ only in n, become one word."""
    shapes = {re.sub(r"^m64n\d+", "m64nN", word) for word in slot.words}
    return replace(slot, words=tuple(shapes)) if len(shapes) == 1 else slot


def gate_text(gate: Gate, suffix: str = "") -> str:
    version = f"PTX {gate.version / 10:.1f}" if gate.version > 10 else ""
    target = f"sm_{gate.target}{suffix}" if gate.target > 10 else ""
    return ", ".join(filter(None, (version, target)))


def needs(form: Form) -> str:
    """What a module's header must say, for the form and for any modifier that asks for more."""
    parts = [gate_text(form.gate, "a" if form.attributes.get("sm", "").endswith("a") else "")]
    words: dict[Gate, list[str]] = {}
    for word, gate in form.word_gates.items():
        if word in form.pattern.words and (gate.version > form.gate.version or gate.target > form.gate.target):
            words.setdefault(gate, []).append(f".{word}")
    parts += [f"{' '.join(names)}: {gate_text(gate)}" for gate, names in words.items()]
    if form.until.target:
        parts.append(f"withdrawn in {gate_text(form.until)}")
    return "; ".join(filter(None, parts))


def form_line(form: Form) -> str:
    pattern = replace(form.pattern, slots=tuple(map(shorten, form.pattern.slots)))
    comment = f"  // {text}" if (text := needs(form)) else ""
    return f"    {pattern_syntax(pattern)}{operands_syntax(form.operands)}{comment}"


def section(title: str, forms: Sequence[Form], table: Table) -> Iterator[str]:
    yield f"## {title}"
    for opcode, alike in itertools.groupby(forms, key=lambda form: form.opcode):
        yield f"**`{opcode}`** {table.summaries[opcode]}".rstrip()
        yield "\n".join(map(form_line, alike))


def tables(table: Table) -> str:
    runs = [form for form in table.forms if form.action != "none"]
    lacking = [form for form in table.forms if form.action == "none" and form.gate.target <= NEWEST_TARGET]
    later = [form for form in table.forms if form.action == "none" and form.gate.target > NEWEST_TARGET]
    paragraphs = [
        f"Of {len(table.forms)} forms, {len(runs)} run, {len(lacking)} are not supported yet, and {len(later)} are for "
        "targets after sm_90a.",
        *section("Not supported yet", lacking, table),
        *section("For later targets", later, table),
        *section("Supported", runs, table),
    ]
    return "\n\n".join(paragraphs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if the page is out of date")
    parser.add_argument("page", type=Path)
    parser.add_argument("forms", nargs="+", type=Path)
    options = parser.parse_args()
    old = options.page.read_text(encoding="utf-8")
    try:
        table = read_table(sorted(options.forms, key=lambda path: path.name))
    except TableError as error:
        sys.exit(str(error))
    new = f"{old.partition(MARK)[0]}{MARK}\n\n{tables(table)}\n"
    if not options.check:
        options.page.write_text(new, encoding="utf-8")
    elif new != old:
        sys.exit(f"{options.page} is out of date: run python3 tools/gen/reference.py docs/isa.md vm/isa/forms/*.forms")


if __name__ == "__main__":
    main()
