"""Reads the table of instruction forms, vm/isa/forms/*.forms.

Lines
-----
`#` starts a comment, and a line that ends in a backslash goes on in the next.

    set NAME = a|b|$other                 names a list of words, for the rest of this file
    op OPCODE ["Summary."] ATTRIBUTE...   opens a block; its attributes are defaults for the block's forms
    PATTERN OPERAND, ... ATTRIBUTE...     a form
    hot PATTERN ATTRIBUTE...              spellings worth a handler of their own; kept for other generators

An opcode may have several blocks, in any files. The first summary given is the opcode's.

Patterns
--------
The opcode, then a slot for each modifier:

    .word   .(a|b|$set)   .$set           one of these words must be written
    {.word}   {.(a|b)}   {.$set}          one may be
    {.a.b}                                all of these slots, or none
    .*                                    at the end: any further words are let through

As in ptxas, modifiers may be written in any order, except that types keep their order, and so do state spaces. Two
forms may accept the same words only if they never take the same number of operands.

Operands
--------
    [|][!|-]NAME[:TYPE][/FLAG...][?]      `d`, `p` and `q` are written; all others are read
    [NAME]                                an address
    ...                                   any further operands, of type `any`

`|` joins it to the one before (`p:pred, |q:pred?`), `!` and `-` may be written before it, and `?` may be left out;
where only some optional operands are given, they are the first ones. TYPE is one of:

    T1 (the default), T2, T3, T4          the instruction's first, second... type
    wide                                  T1 at twice the width
    u32, pred, f16x2...                   that type
    label, targets                        a label; the name of a `.branchtargets` list
    any                                   anything whose names resolve
    tensor, offsets                       `[map, {x, y}]`; the im2col offsets that go with it
    extent                                a u32 or a predicate
    texture                               what its name says: `handle`, `place` (`[handle, {x, y}]`), `offset`...

Which registers and literals suit a type is the checker's rule (vm/module/typing.c), not the table's: a packed or
alternate type takes a `.b` register of its size, for example, and no literal. The flags are:

    /wider      the register may be wider than the type, as in ld, st and cvt
    /special    may be a special register
    /symbol     may be the address of a variable or function
    /imm /reg   must be a literal; must not be one
    /LOW..HIGH  the range of a literal
    /sink       may be `_`
    /vector     has as many elements as `.v2`, `.v4` or `.v8` says
    /pack       may be a vector whose elements together make up the type
    /fragment   is a vector of the length that its matrix needs: `a`, `b`, `c` or `d` (vm/isa/matrix.h)
    /global /shared   an address in that space, and not in the first that the instruction names
    /if=WORD    is there exactly when that modifier is
    /part       may have a selector .b0 to .b3, .h0 or .h1;  /merge: must have one
    /halves     may have a selector .hXY;    /halfmask: may have .h0, .h1 or .h10
    /bytes      may have a selector .bXYZW;  /bytemask: may have .b0 to .b3210, with falling digits

Attributes
----------
    ptx=7.0  sm=80  sm=90a                the least version and target; `a` asks for exactly that architecture
    .WORD:sm_80,7.0   .(A|$SET):7.0       the same where that modifier is written; either part may be left out
    until=sm_70,6.4                       not legal once both the target and the version are at least these
    lane=FUNCTION                         a computational form
    does=ACTION                           one that the lowering handles by name

A form with neither `lane` nor `does` is legal PTX that is not implemented. Other attributes, `key=value` or a bare
word, are kept for other generators.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pattern import Mods, Pattern, Slot, Words
from vocabulary import TYPES

MAX_OPERANDS = 12
OPERAND_FLAGS = (
    *("written", "optional", "joined", "not", "minus", "wider", "special", "symbol", "imm", "reg", "sink", "vector"),
    *("pack", "part", "merge", "halves", "halfmask", "bytes", "bytemask", "fragment", "global", "shared"),
)
TYPE_REFERENCES = ("T1", "T2", "T3", "T4")
UNTYPED_ROLES = ("address", "label", "targets", "any", "tensor", "offsets", "extent", "texture")


class TableError(Exception):
    """A mistake in the table."""


@dataclass(frozen=True)
class Gate:
    """A least PTX version (times ten) and target."""

    version: int = 0
    target: int = 0


@dataclass(frozen=True)
class Operand:
    """`type` is as written in the table, or `address`. `flags` are among OPERAND_FLAGS."""

    name: str
    type: str
    flags: frozenset[str]
    condition: str | None = None
    limits: tuple[int, int] | None = None

    @property
    def is_written(self) -> bool:
        return "written" in self.flags

    @property
    def is_optional(self) -> bool:
        return "optional" in self.flags

    def type_under(self, mods: Mods) -> str:
        """The operand's type as a C constant, such as TYPE_U32."""
        if self.type in TYPE_REFERENCES:
            return mods.types[TYPE_REFERENCES.index(self.type)]
        if self.type == "wide":
            return re.sub(r"\d+", lambda bits: str(2 * int(bits[0])), mods.types[0])
        return "TYPE_NONE" if self.type in UNTYPED_ROLES else TYPES[self.type].value


@dataclass
class Form:
    """`index` is its place in the C array. A bare attribute has the value ""."""

    index: int
    place: str
    pattern: Pattern
    operands: tuple[Operand, ...]
    attributes: dict[str, str]
    gate: Gate
    word_gates: dict[str, Gate]
    until: Gate

    @property
    def opcode(self) -> str:
        return self.pattern.opcode

    @property
    def action(self) -> str:
        return "lane" if "lane" in self.attributes else self.attributes.get("does", "none")

    @property
    def operand_counts(self) -> range:
        """How many operands it can have, `p|q` counting as one."""
        separate = [operand for operand in self.operands if "joined" not in operand.flags]
        return range(sum(not operand.is_optional for operand in separate), len(separate) + 1)


@dataclass
class Hot:
    """A `hot` line, and the form above it."""

    place: str
    pattern: Pattern
    attributes: dict[str, str]
    form: Form


@dataclass
class Table:
    """Forms are sorted by opcode, and otherwise in the order read."""

    summaries: dict[str, str] = field(default_factory=dict)
    forms: list[Form] = field(default_factory=list)
    hot: list[Hot] = field(default_factory=list)

    def matching(self, opcode: str, words: Words) -> list[Form]:
        """The forms that accept these modifiers."""
        return [form for form in self.forms if form.opcode == opcode and form.pattern.accepts(words)]


_CHOICE = r"\.(?:\([^()]+\)|\$?[\w:]+)"
_OPERAND = re.compile(r"(\|?)([!-]?)(?:\[(\w+)\]|(\w+)(?::(\w+))?)((?:/[^/?]+)*)(\??)")
_MARKS = {"|": "joined", "!": "not", "-": "minus", "?": "optional"}


def _parse_gate(text: str) -> Gate:
    version = target = 0
    for part in filter(None, text.split(",")):
        if match := re.fullmatch(r"sm_(\d+)a?", part):
            target = int(match[1])
        elif re.fullmatch(r"\d+\.\d", part):
            version = int(part.replace(".", ""))
        else:
            raise TableError(f"{part} is neither a version nor a target")
    return Gate(version, target)


def _parse_operand(text: str) -> Operand:
    match = _OPERAND.fullmatch(text)
    if not match:
        raise TableError(f"cannot read the operand {text}")
    joined, sign, address, name, type_name, suffixes, optional = match.groups()
    type_name = "address" if address else type_name or "T1"
    if type_name not in (*TYPES, *TYPE_REFERENCES, *UNTYPED_ROLES, "wide"):
        raise TableError(f"unknown operand type {type_name}")
    flags = {_MARKS[mark] for mark in (joined, sign, optional) if mark}
    if name in ("d", "p", "q"):
        flags.add("written")
    condition = limits = None
    for suffix in suffixes.split("/")[1:]:
        if suffix.startswith("if="):
            condition = suffix[3:]
            flags.add("optional")
        elif bounds := re.fullmatch(r"(\d+)\.\.(\d+)", suffix):
            limits = (int(bounds[1]), int(bounds[2]))
        elif suffix in OPERAND_FLAGS:
            flags.add(suffix)
        else:
            raise TableError(f"unknown operand flag /{suffix}")
    return Operand(address or name, type_name, frozenset(flags), condition, limits)


def _take_operands(tokens: list[str]) -> tuple[Operand, ...]:
    """Removes the operands from the front of `tokens`. They end with the first token that has no comma after it."""
    operands: list[Operand] = []
    more = bool(tokens) and not re.match(r"\w+=|\.[\w($]", tokens[0])
    while more and tokens:
        token = tokens.pop(0)
        more = token.endswith(",")
        if token == "...":
            operands += [Operand("...", "any", frozenset({"optional"}))] * (MAX_OPERANDS - len(operands))
        else:
            operands.append(_parse_operand(token.rstrip(",")))
    if more or len(operands) > MAX_OPERANDS:
        raise TableError("the operands end in a comma, or are too many")
    return tuple(operands)


class _FileReader:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.sets: dict[str, Words] = {}
        self.opcode = ""
        self.defaults: list[str] = []

    def words(self, text: str) -> Words:
        words: list[str] = []
        for word in re.split(r"\s*\|\s*", text.strip(".() ")):
            if word.startswith("$") and word[1:] in self.sets:
                words += self.sets[word[1:]]
            elif re.fullmatch(r"\w+(::\w+)*", word):
                words.append(word)
            else:
                raise TableError(f"{word!r} is neither a word nor a set")
        return tuple(dict.fromkeys(words))

    def pattern(self, text: str) -> Pattern:
        match = re.fullmatch(rf"(\w+)((?:{_CHOICE}|\{{(?:{_CHOICE})+\}})*)(\.\*)?", text)
        if not match:
            raise TableError(f"cannot read the pattern {text}")
        if match[1] != self.opcode:
            raise TableError(f"{text} is not in a block of its opcode")
        slots = [
            Slot(self.words(choice), is_optional=group.startswith("{"), is_tied=position > 0)
            for group in re.findall(rf"\{{.*?\}}|{_CHOICE}", match[2])
            for position, choice in enumerate(re.findall(_CHOICE, group))
        ]
        return Pattern(self.opcode, tuple(slots), is_open=bool(match[3]))

    def attributes(self, tokens: Iterable[str]) -> tuple[dict[str, str], dict[str, Gate]]:
        attributes: dict[str, str] = {}
        word_gates: dict[str, Gate] = {}
        for token in tokens:
            if token.startswith("."):
                words, _, gate = token.rpartition(":")
                for choice in re.findall(_CHOICE, words):
                    word_gates.update(dict.fromkeys(self.words(choice), _parse_gate(gate)))
            else:
                key, _, value = token.partition("=")
                attributes[key] = value
        return attributes, word_gates

    def form(self, place: str, tokens: list[str]) -> Form:
        pattern = self.pattern(tokens.pop(0))
        operands = _take_operands(tokens)
        type_count = sum(slot.sequence == "type" for slot in pattern.slots)
        for operand in operands:
            if operand.type in TYPE_REFERENCES[type_count:]:
                raise TableError(f"{operand.name} has type {operand.type}, which the pattern lacks")
            if operand.condition and operand.condition not in pattern.words:
                raise TableError(f"{operand.name} depends on .{operand.condition}, which the pattern lacks")
        attributes, word_gates = self.attributes(self.defaults + tokens)
        gate = _parse_gate(f"{attributes.get('ptx', '1.0')},sm_{attributes.get('sm', '10')}")
        return Form(0, place, pattern, operands, attributes, gate, word_gates, _parse_gate(attributes.get("until", "")))

    def line(self, place: str, text: str) -> None:
        if match := re.fullmatch(r"set\s+(\w+)\s*=(.*)", text):
            self.sets[match[1]] = self.words(match[2])
        elif match := re.fullmatch(r'op\s+(\w+)\s*(?:"(.*)")?(.*)', text):
            self.opcode, self.defaults = match[1], match[3].split()
            self.table.summaries[self.opcode] = self.table.summaries.get(self.opcode) or match[2] or ""
        elif match := re.fullmatch(r"hot\s+(\S+)(.*)", text):
            if not self.table.forms:
                raise TableError("a hot line must follow a form")
            attributes, _ = self.attributes(match[2].split())
            self.table.hot.append(Hot(place, self.pattern(match[1]), attributes, self.table.forms[-1]))
        else:
            self.table.forms.append(self.form(place, text.split()))


def _logical_lines(path: Path) -> Iterator[tuple[str, str]]:
    pending = ""
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        pending += line.partition("#")[0].strip()
        if pending.endswith("\\"):
            pending = pending[:-1]
        elif pending:
            yield f"{path}:{number}", pending
            pending = ""


def read_table(paths: Iterable[Path]) -> Table:
    """Raises TableError, with the place, at the first mistake."""
    table = Table()
    for path in paths:
        reader = _FileReader(table)
        for place, text in _logical_lines(path):
            try:
                reader.line(place, text)
            except TableError as error:
                raise TableError(f"{place}: {error}") from None
    table.forms.sort(key=lambda form: form.opcode)
    for index, form in enumerate(table.forms):
        form.index = index
    return table
