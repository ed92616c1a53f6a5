"""The spellings that one line of the table accepts. vm/isa/match.c matches them by the same rule."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from vocabulary import Meaning, meaning_of

Words = tuple[str, ...]


@dataclass(frozen=True)
class Mods:
    """The fields of the C struct Mods, as C constants. `others` has the fields that are set, such as `round`."""

    types: tuple[str, ...]
    flags: tuple[str, ...]
    others: tuple[tuple[str, str], ...]

    def get(self, name: str) -> str | None:
        """The value of `round`, `compare`, `combine`, `mode`, `space`, `vector`, `order` or `scope`."""
        return dict(self.others).get(name)

    def initializer(self) -> str:
        """The C initialiser."""
        fields = [("types", "{" + ", ".join(self.types or ("0",)) + "}"), ("flags", " | ".join(self.flags) or "0")]
        return "{" + ", ".join(f".{name} = {value}" for name, value in (*fields, *self.others)) + "}"


@dataclass(frozen=True)
class Slot:
    """A place for one of `words`. A tied slot is filled exactly when the one before it is."""

    words: Words
    is_optional: bool
    is_tied: bool

    def meaning(self, word: str) -> Meaning | None:
        return meaning_of(word, self.words)

    @cached_property
    def sequence(self) -> str | None:
        """`type` or `space` for a slot that keeps its order among others of that kind."""
        fields = {meaning.field for meaning in map(self.meaning, self.words) if meaning}
        return next((name for name in ("type", "space") if name in fields), None)


@dataclass(frozen=True)
class Pattern:
    """An opcode and its slots. An open pattern lets through words that fit no slot."""

    opcode: str
    slots: tuple[Slot, ...]
    is_open: bool

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(word for slot in self.slots for word in slot.words)

    def expand(self) -> Iterator[Words]:
        """Every legal list of modifiers, in the pattern's order."""
        groups: list[list[Slot]] = []
        for slot in self.slots:
            if slot.is_tied:
                groups[-1].append(slot)
            else:
                groups.append([slot])
        choices = [
            [()] * group[0].is_optional + list(itertools.product(*(slot.words for slot in group))) for group in groups
        ]
        for parts in itertools.product(*choices):
            yield tuple(itertools.chain.from_iterable(parts))

    def _slot_for(self, word: str, filled: dict[int, str]) -> int | None:
        waiting: set[str] = set()
        for index, slot in enumerate(self.slots):
            if index in filled or slot.sequence in waiting:
                continue
            if word in slot.words:
                return index
            if slot.sequence and not slot.is_optional:
                waiting.add(slot.sequence)
        return None

    def place(self, words: Words) -> dict[int, str] | None:
        """The word in each slot, each going to the first free one that takes it; None if one has no place."""
        filled: dict[int, str] = {}
        for word in words:
            index = self._slot_for(word, filled)
            if index is not None:
                filled[index] = word
            elif not self.is_open:
                return None
        return filled

    def missing(self, filled: dict[int, str]) -> Slot | None:
        """The first slot that still needs a word."""
        for index, slot in enumerate(self.slots):
            follows = slot.is_tied and index - 1 in filled
            leads = index + 1 in filled and self.slots[index + 1].is_tied
            if index not in filled and (follows or leads or not slot.is_optional):
                return slot
        return None

    def accepts(self, words: Words) -> bool:
        filled = self.place(words)
        return filled is not None and self.missing(filled) is None

    def mods(self, words: Words) -> Mods:
        """What a list of modifiers that this accepts sets."""
        filled = sorted((self.place(words) or {}).items())
        meanings = [meaning for index, word in filled if (meaning := self.slots[index].meaning(word))]
        others = {each.field: each.value for each in reversed(meanings) if each.field not in ("type", "flag")}
        return Mods(
            types=tuple(each.value for each in meanings if each.field == "type"),
            flags=tuple(sorted(each.value for each in meanings if each.field == "flag")),
            others=tuple(sorted(others.items())),
        )

    def _could_be_spelled_in(self, other: Pattern) -> bool:
        return other.is_open or all(slot.is_optional or not other.words.isdisjoint(slot.words) for slot in self.slots)

    def overlap(self, other: Pattern) -> Words | None:
        """A list of modifiers that both accept, if there is one. Two open patterns count only their own words."""
        if self.is_open and other.is_open:
            return replace(self, is_open=False).overlap(replace(other, is_open=False))

        def extend(words: Words) -> Words | None:
            mine, theirs = self.place(words), other.place(words)
            if mine is None or theirs is None or len(words) > len(self.slots) + len(other.slots):
                return None
            slot = self.missing(mine) or other.missing(theirs)
            if slot is None:
                return words
            return next((found for word in slot.words if (found := extend((*words, word))) is not None), None)

        return extend(()) if self._could_be_spelled_in(other) and other._could_be_spelled_in(self) else None
