"""The library's errors, as exceptions."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import Any

from ._library import library, text


class Error(Exception):
    """Something that ptxvm refused, or a kernel that failed. Its text is the whole explanation."""


@dataclass(frozen=True)
class Diagnostic:
    line: int
    column: int
    message: str


class InvalidPtx(Error):
    diagnostics: list[Diagnostic]


class Fault(Error):
    kind: str
    """"out-of-bounds", "misaligned", "trap", "deadlock", "step-limit" and so on."""
    line: int
    block: tuple[int, int, int]
    thread: tuple[int, int, int]
    space: str | None
    """The state space of a bad access, or None."""
    address: int


class Findings(Error):
    """A launch ran to its end, and a checker objected."""

    def __init__(self, findings: list[dict[str, Any]]) -> None:
        super().__init__("\n".join(each["message"] for each in findings))
        self.findings = findings


def _fault(message: str, facts: Any) -> Fault:
    fault = Fault(message)
    fault.kind = text(library.ptxvm_fault_kind_name(facts.kind))
    fault.line = facts.line
    fault.block = (facts.block.x, facts.block.y, facts.block.z)
    fault.thread = (facts.thread.x, facts.thread.y, facts.thread.z)
    fault.space = text(facts.space) if facts.space else None
    fault.address = facts.address
    return fault


def _exception(error: Any) -> Error:
    message = text(error.message)
    if error.fault:
        return _fault(message, error.fault.contents)
    if not error.diagnostics:
        return Error(message)
    invalid = InvalidPtx(message)
    listed = (pointer.contents for pointer in itertools.takewhile(bool, error.diagnostics))
    invalid.diagnostics = [Diagnostic(each.line, each.column, text(each.message)) for each in listed]
    return invalid


def check(error: Any) -> None:
    """Raises what a call of the library returned, unless that is NULL."""
    if error:
        exception = _exception(error.contents)
        library.ptxvm_error_free(error)
        raise exception
