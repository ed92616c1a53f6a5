"""Builds the programs in this folder with the CUDA toolkit, runs them on ptxvm, and compares with NAME.expected.

    run.py PTXVM CACHE_FOLDER [NAME...]

A line `// build: FLAGS` or `// exec: OPTIONS` in a program adds to its commands. With `// stderr: TEXT`, that must
print exactly one line, which holds TEXT. $TOOLKIT is the toolkit's folder.

NAME.expected is an H100's output, unless the program has a line `// expected: SOURCE`.
"""

import hashlib
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from difflib import unified_diff
from pathlib import Path

from toolkit import find_toolkit

HERE = Path(__file__).parent
TOOLKIT = find_toolkit()


def directive(source, name):
    match = re.search(rf"^// {name}: (.*)", source.read_text(), re.MULTILINE)
    return match[1].replace("$TOOLKIT", str(TOOLKIT)) if match else ""


def build(source, cache):
    if source.suffix == ".cu":
        command = ["nvcc", "-arch=sm_90", source.name, *shlex.split(directive(source, "build") or "-cudart shared")]
    else:
        command = ["c++", "-pthread", f"-I{TOOLKIT}/include", source.name, *shlex.split(directive(source, "build"))]
        command += [f"-L{TOOLKIT}/lib64", "-lcudart"]
    command += [f"-L{TOOLKIT}/lib64/stubs", "-lcuda"]
    parts = [source, *(HERE / name for name in re.findall(r'#include "(.*)"', source.read_text()))]
    key = hashlib.sha256(repr((command, [part.read_text() for part in parts if part.exists()])).encode())
    program = cache / f"{source.stem}-{key.hexdigest()[:16]}"
    if not program.exists():
        subprocess.run([*command, "-o", program], cwd=HERE, check=True)
    return program


def failure(source, ptxvm, cache):
    command = [ptxvm, "exec", *shlex.split(directive(source, "exec")), "--", build(source, cache)]
    run = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    expected = source.with_suffix(".expected").read_text()
    difference = "".join(unified_diff(expected.splitlines(True), run.stdout.splitlines(True), "GPU", "ptxvm", n=0))
    message = directive(source, "stderr")
    if run.returncode or difference or (message and (message not in run.stderr or run.stderr.count("\n") != 1)):
        return f"FAIL {source.name}: status {run.returncode}\n{difference}{run.stderr[-2000:]}"
    return ""


def main():
    ptxvm, cache, *names = sys.argv[1:]
    cache = Path(cache).resolve()
    cache.mkdir(parents=True, exist_ok=True)
    sources = [path for path in sorted([*HERE.glob("*.cu"), *HERE.glob("*.cpp")]) if not names or path.stem in names]
    with ThreadPoolExecutor(2) as pool:
        failures = [text for text in pool.map(lambda source: failure(source, ptxvm, cache), sources) if text]
    print(*failures, f"{len(sources) - len(failures)} of {len(sources)} programs pass", sep="\n")
    return 1 if failures or not sources else 0


if __name__ == "__main__":
    sys.exit(main())
