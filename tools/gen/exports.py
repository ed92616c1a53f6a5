"""Writes what a drop-in library exports, from the prototypes in ABI/*.h and the list in ABI/symbols.txt.

    exports.py names ABI MAJOR OUTPUT                          a header that renames the library's own functions
    exports.py exports ABI MAJOR OUTPUT DEPFILE COMPILER...    the symbols that programs call

An export logs the call, notes which default stream it means, and calls the function of the same name. A listed call
with no prototype answers "not supported".
"""

from __future__ import annotations

import re
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

# What each mark on a prototype has the export call first.
STARTS = {
    "CUDA_API": "",
    "CUDART_API": "runtime_start_context",
    "CUDART_API_NO_CONTEXT": "runtime_start_driver",
    "CUDART_API_NO_DRIVER": "",
    "CUDART_API_BARE": "",
}
CODES = ("CUresult", "cudaError_t")
# A first parameter that points to one of these is where the call puts its answer.
HANDLES = "CU(?:device|deviceptr|context|module|function|library|kernel|stream|event|graph|graphNode|graphExec|array)"
OUTPUT = re.compile(rf"(int|unsigned|float|size_t|{HANDLES}|cudaStream_t|cudaEvent_t|void \*) ?\*")


@dataclass(frozen=True)
class Symbol:
    name: str
    since: int
    suffix: str  # of its variant for per-thread default streams, or ""
    successor: str


@dataclass(frozen=True)
class Prototype:
    mark: str
    returns: str
    name: str
    parameters: list[tuple[str, str]]  # each one's type and name


def read_symbols(abi: Path, major: str) -> list[Symbol]:
    symbols = []
    for line in (abi / "symbols.txt").read_text().splitlines():
        name, *notes = line.split()
        if name != "#" and all(note == f"only-{major}" for note in notes if note.startswith("only-")):
            since = next((int(note) for note in notes if note.isdigit()), 0)
            suffix = next((f"_{note}" for note in notes if note.startswith("pt")), "")
            symbols.append(Symbol(name, since, suffix, next((note[1:] for note in notes if note[0] == "="), "")))
    return symbols


def read_parameter(call: str, text: str) -> tuple[str, str]:
    match = re.fullmatch(r"(.+[ *])(\w+)(\[\w*\])?", text.strip())
    if not match:
        sys.exit(f"{call}: the parameter '{text.strip()}' needs a name, and a typedef if it is a function")
    return match[1].strip() + (" *" if match[3] else ""), match[2]


def read_prototypes(text: str) -> dict[str, Prototype]:
    prototypes = {}
    for mark, returns, name, inside in re.findall(r"@(CUDA\w+) ([^;(]+?) ?(\w+) ?\(([^;]*)\) ?;", text):
        parameters = [] if inside == "void" else [read_parameter(name, part) for part in inside.split(",")]
        prototypes[name] = Prototype(mark, returns, name, parameters)
    for name, other in re.findall(r"@FORWARD (\w+) (\w+)", text):
        if other not in prototypes:
            sys.exit(f"{name} is forwarded to {other}, which has no prototype")
        target = prototypes[other]
        prototypes[name] = replace(target, mark="CUDART_API", returns=CODES[1]) if target.mark == "CUDA_API" else target
    return prototypes


def preprocess(includes: str, root: Path, major: str, output: Path, depfile: str, compiler: list[str]) -> str:
    marks = [f"-D{mark}=@{mark}" for mark in STARTS] + ["-DCUDART_FORWARD(call, other)=@FORWARD call other"]
    command = [
        *compiler,
        "-E",
        "-P",
        "-xc",
        f"-I{root}",
        f"-I{root}/runtime/include",
        f"-DCUDART_MAJOR={major}",
        *marks,
    ]
    command += ["-MMD", "-MF", depfile, "-MT", str(output), "-"]
    result = subprocess.run(command, input=includes, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode:
        sys.exit(result.returncode)
    return " ".join(result.stdout.split())


def argument(kind: str, label: str, value: str) -> str:
    shown = "ARGUMENT_ADDRESS" if kind == "CUdeviceptr" else f"ARGUMENT_KIND({value})"
    return f'{{"{label}", &({value}), sizeof({value}), {shown}}}'


def write_log(name: str, prototype: Prototype | None, is_driver: bool) -> str:
    parameters = prototype.parameters if prototype else []
    arguments = "".join(argument(kind, label, label) + ", " for kind, label in parameters)
    result = output = "NULL"
    if not prototype or prototype.returns in CODES:
        result = "result_name(result_)" if is_driver else "cudaGetErrorName(result_)"
        if parameters and (match := OUTPUT.fullmatch(parameters[0][0])):
            first = parameters[0][1]
            output = f"!result_ && {first} ? &(Argument){argument(match[1], '*' + first, '*' + first)} : NULL"
    return f'if (is_logged_) ptxvm_call_log("{name}", (Argument[]){{{arguments}{{0}}}}, {result}, {output});'


def write_export(symbol: Symbol, suffix: str, prototype: Prototype | None, is_driver: bool) -> str:
    name = symbol.name + suffix
    if prototype:
        returns = prototype.returns
        parameters = ", ".join(f"{kind} {label}" for kind, label in prototype.parameters)
        call = f"{prototype.name}({', '.join(label for _, label in prototype.parameters)})"
        start = STARTS[prototype.mark]
        body = [f"{call};" if returns == "void" else f"{returns} result_ = {call};"]
        if start and returns in CODES:
            body = [f"{returns} result_ = {start}();", f"if (!result_) result_ = {call};"]
    else:
        returns, parameters = "CUresult", ""
        refusal = f'ptxvm_call_refuse("{symbol.name}", &has_said);'
        body = ["static atomic_flag has_said;", refusal, "CUresult result_ = CUDA_ERROR_NOT_SUPPORTED;"]
    if not is_driver and returns in CODES and not (prototype and prototype.mark == "CUDART_API_BARE"):
        body.append("runtime_keep_error(result_);")
    head = f"{returns} export_{name}({parameters or 'void'})"
    begin = f"bool is_logged_ = ptxvm_call_begin({'true' if suffix else 'false'});"
    end = ["ptxvm_call_end();", write_log(name, prototype, is_driver), "" if returns == "void" else "return result_;"]
    return f'CALL_SHARED {head} __asm__("{name}");\n{head} {{\n    ' + "\n    ".join([begin, *body, *end]) + "\n}\n"


def write_entry_points(symbols: list[Symbol]) -> str:
    rows = [
        f'    {{"{re.sub(r"_v[0-9]$", "", s.name)}", {s.since}, export_{s.name}, export_{s.name}{s.suffix}}},\n'
        for s in symbols
    ]
    return "const EntryPoint entry_points[] = {\n" + "".join(rows) + "    {0}};\n"


def write_exports(abi: Path, major: str, output: Path, depfile: str, compiler: list[str]) -> str:
    root, is_driver = abi.parents[2], abi.parent.name == "cuda"
    includes = "".join(f'#include "{header.relative_to(root)}"\n' for header in sorted(abi.glob("*.h")))
    prototypes = read_prototypes(preprocess(includes, root, major, output, depfile, compiler))
    Path(depfile).write_text(f"{Path(depfile).read_text().rstrip()} {abi}\n")  # so that a new header is noticed
    listed = {line.split()[0] for line in (abi / "symbols.txt").read_text().splitlines()}
    for name, prototype in prototypes.items():
        if name not in listed and is_driver == (prototype.mark == "CUDA_API"):
            sys.exit(f"{name} has a prototype, but is not in {abi}/symbols.txt")

    support = "runtime/cuda/result.h" if is_driver else "runtime/cudart/base/runtime.h"
    parts = [includes + f'#include "runtime/cuda/call/call.h"\n#include "{support}"\n']
    symbols = read_symbols(abi, major)
    for symbol in symbols:
        found = prototypes.get(symbol.name) or prototypes.get(symbol.successor)
        parts += [write_export(symbol, suffix, found, is_driver) for suffix in sorted({"", symbol.suffix})]
    return "\n".join(parts + [write_entry_points(symbols)] * is_driver)


def main() -> None:
    job, abi, major, output, *rest = sys.argv[1:]
    if job == "names":
        text = "".join(f"#pragma redefine_extname {s.name} own_{s.name}\n" for s in read_symbols(Path(abi), major))
    else:
        text = write_exports(Path(abi), major, Path(output), rest[0], rest[1:])
    Path(output).write_text(text)


if __name__ == "__main__":
    main()
