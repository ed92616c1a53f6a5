"""What each modifier word means, read from the lists in vm/isa/types.h and vm/isa/mods.h."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

ISA_FOLDER = Path(__file__).resolve().parents[2] / "vm" / "isa"


@dataclass(frozen=True)
class Meaning:
    """A word sets `field` of Mods (`type` and `flag` stand for `types` and `flags`) to the C expression `value`."""

    field: str
    value: str


def _read_list(header: str, name: str, field: str) -> dict[str, Meaning]:
    body = re.search(rf"#define {name}\(X\)(?:.*\\\n)*.*", (ISA_FOLDER / header).read_text(encoding="utf-8"))
    if not body:
        raise LookupError(f"{header} has no list {name}")
    entries = re.findall(r'X\((\w+), "([^"]+)"', body[0])
    return {word: Meaning(field, f"{field.upper()}_{constant}") for constant, word in entries}


_SPACES = {
    "global": "GLOBAL",
    "shared": "SHARED",
    "shared::cta": "SHARED",
    "shared::cluster": "SHARED_CLUSTER",
    "local": "LOCAL",
    "const": "CONST",
    "param": "PARAM",
    "param::entry": "PARAM",
    "param::func": "PARAM",
}
_COMPARES = _read_list("mods.h", "COMPARES", "compare")
TYPES = _read_list("types.h", "TYPES", "type")
_MEANINGS = {
    **TYPES,
    **_COMPARES,
    **_read_list("mods.h", "ROUNDS", "round"),
    **_read_list("mods.h", "COMBINES", "combine"),
    **_read_list("mods.h", "MODES", "mode"),
    **_read_list("mods.h", "ORDERS", "order"),
    **_read_list("mods.h", "SCOPES", "scope"),
    **_read_list("mods.h", "FLAGS", "flag"),
    **{word: Meaning("space", f"SPACE_{constant}") for word, constant in _SPACES.items()},
    **{f"v{count}": Meaning("vector", str(count)) for count in (2, 4, 8)},
}


def meaning_of(word: str, alternatives: tuple[str, ...]) -> Meaning | None:
    """None for a word that sets nothing. The alternatives tell the comparison `.lo` from the half `.lo`."""
    if "ls" in alternatives and word in _COMPARES:
        return _COMPARES[word]
    return _MEANINGS.get(word)
