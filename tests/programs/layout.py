"""Compares runtime/*/abi with the toolkit's headers, in all that has the same name in both.

    layout.py [INCLUDE_FOLDER MAJOR]

That is each constant, each type's size, each field's offset, and for each call the size of every parameter and of what
it points to. The same program prints these facts for either set of headers.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from toolkit import find_toolkit

ROOT = Path(__file__).resolve().parents[2]
PRELUDE = r"""
#include <cstddef>
#include <cstdio>
#include <type_traits>
template <class T> void pointee(const char *call, int place) {
    if constexpr (std::is_pointer_v<T> && std::is_object_v<std::remove_pointer_t<T>>)
        if constexpr (requires { sizeof(std::remove_pointer_t<T>); })
            printf("%s.*%d %zu\n", call, place, sizeof(std::remove_pointer_t<T>));
}
template <class R, class... T> void signature(const char *call, R (*)(T...)) {
    int place = 0;
    printf("%s.count %zu\n", call, sizeof...(T));
    ((pointee<T>(call, place), printf("%s.%d %zu\n", call, place++, sizeof(T))), ...);
}
#define CALL(name, function) signature(#name, (decltype(&function))nullptr);
#define CONSTANT(name) printf("%s %u\n", #name, (unsigned)(size_t)(name));
#define FIELD(name) if constexpr (requires(T t) { sizeof t.name; &t.name; }) \
    printf("%s.%s %zu\n", type, #name, offsetof(T, name));
#define TYPE(name, fields) []<class T>(T *, const char *type) { \
    if constexpr (requires { sizeof(T); }) { printf("%s %zu\n", type, sizeof(T)); fields } }((name *)nullptr, #name);
"""


def compiler(flags, text, *more):
    command = ["c++", "-std=c++20", "-w", "-xc++", *flags, "-", *more]
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def structs(text):
    """Each struct's or union's name, with every word of its body that may be a field."""
    for start in re.finditer(r"\b(?:struct|union)(?: (\w+))? \{", text):
        end, depth = start.end(), 1
        while depth:
            depth += {"{": 1, "}": -1}.get(text[end], 0)
            end += 1
        alias = re.match(r" ?(\w+);", text[end:]) if text[: start.start()].endswith("typedef ") else None
        if alias or start[1]:
            yield (alias or start)[1], sorted(set(re.findall(r"(\w+)(?=[,;\[])", text[start.end() : end])))


def questions(text):
    """Each as the name that the toolkit must have, and the statements for our headers and for the toolkit's."""
    for body in re.findall(r"\benum[ \w]*\{(.*?)\}", text):
        for name in re.findall(r"(?:^|,) ?((?:CU|cuda)\w+)", body):
            yield name, f"CONSTANT({name})", f"CONSTANT({name})"
    for name, fields in structs(text):
        if name.startswith(("CU", "cuda")):
            statement = f"TYPE({name}, {' '.join(f'FIELD({field})' for field in fields if field[0].isalpha())})"
            yield name, statement, statement
    forwards = dict(re.findall(r"@FORWARD (\w+) (\w+)", text))
    for name in sorted({*re.findall(r"\b(cu(?:da)?[A-Z]\w+)\(", text), *forwards}):
        own = name
        while own in forwards:
            own = forwards[own]
        yield name, f"CALL({name}, {own})", f"\n#ifndef {name}\nCALL({name}, {name})\n#endif"


def facts(flags, includes, statements):
    with tempfile.TemporaryDirectory() as folder:
        compiler(
            flags, includes + PRELUDE + "int main() {\n" + "\n".join(statements) + "\n}\n", "-o", f"{folder}/facts"
        )
        return dict(line.split() for line in subprocess.check_output(f"{folder}/facts", text=True).splitlines())


def main():
    folder, major = sys.argv[1:] or (find_toolkit() / "include", "13")
    our_flags = [f"-I{ROOT}", f"-I{ROOT}/runtime/include", f"-DCUDART_MAJOR={major}", "-D_Alignas=alignas"]
    our_flags.append("-D_Static_assert=static_assert")
    ours = "".join(f'#include "{header}"\n' for header in sorted(ROOT.glob("runtime/cuda*/abi/*.h")))
    marks = [f"-DCUDART_API{kind}=" for kind in ("", "_NO_CONTEXT", "_NO_DRIVER", "_BARE")]
    marked = compiler([*our_flags, *marks, "-DCUDART_FORWARD(call, other)=@FORWARD call other"], ours, "-E", "-P")
    their_flags = [f"-I{folder}"]
    theirs = "#include <cuda.h>\n#include <cuda_runtime_api.h>\n"
    known = set(re.findall(r"\w+", compiler(their_flags, theirs, "-E", "-P", "-dN")))
    asked = [question for question in questions(" ".join(marked.split())) if question[0] in known]

    got = facts(our_flags, ours, [question[1] for question in asked])
    wanted = facts(their_flags, theirs, [question[2] for question in asked])
    shared = sorted(got.keys() & wanted.keys())
    wrong = [f"{key} is {got[key]}, and {wanted[key]} in the toolkit" for key in shared if got[key] != wanted[key]]
    print(*wrong, f"{len(shared) - len(wrong)} of {len(shared)} facts agree", sep="\n")
    return 1 if wrong or not shared else 0


if __name__ == "__main__":
    sys.exit(main())
