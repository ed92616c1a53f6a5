"""Runs each case of the programs here under the checkers, optimised and with -G: cuda_test.py PTXVM [NAME...]

A case named ok_* must raise nothing. One named bug_* must raise its kind at its line, which a comment marks.
"""

import json
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from toolkit import find_toolkit

find_toolkit()
HERE = Path(__file__).resolve().parent
PTXVM, *NAMES = sys.argv[1:]


def planted(source, name):
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if match := re.search(rf"//.* {name}\b.*: ([a-z-]+)$", line):
            return match[1], number
    raise AssertionError(f"{name} marks no line")


def lines_of(finding):
    return {side["source"]["line"] for side in (finding, finding.get("other")) if side and side["source"]}


def failure(source, program, name):
    report = program.with_suffix(".jsonl")
    command = [PTXVM, "exec", "--check", "all", "--report", report, "--", program, name]
    run = subprocess.run(command, capture_output=True, text=True, timeout=30, check=False)
    findings = [json.loads(line) for line in report.read_text().splitlines()]
    if name.startswith("ok_"):
        passes = not findings and run.returncode == 0
    else:
        kind, line = planted(source, name)
        passes = run.returncode != 0 and any(
            each["kind"] == kind and (kind == "leak" or line in lines_of(each)) for each in findings
        )
    return "" if passes else f"FAIL {program.name} {name}: status {run.returncode}\n{run.stderr[-1500:]}"


def results(source, flag):
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, source.stem + flag)
        subprocess.run(["nvcc", "-arch=compute_90", "-cudart", "shared", flag, source, "-o", program], check=True)
        names = re.findall(r"^CASE\((\w+)\)", source.read_text(), re.MULTILINE)
        return [failure(source, program, name) for name in names if not NAMES or name in NAMES]


def main():
    builds = [(source, flag) for source in sorted(HERE.glob("*.cu")) for flag in ("-lineinfo", "-G")]
    with ThreadPoolExecutor(2) as pool:
        texts = [text for found in pool.map(lambda build: results(*build), builds) for text in found]
    print(*filter(None, texts), f"{texts.count('')} of {len(texts)} cases pass", sep="\n")
    return 1 if any(texts) or not texts else 0


if __name__ == "__main__":
    sys.exit(main())
