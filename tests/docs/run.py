"""Tries the commands that the README and docs/ show, and their links: run.py PTXVM

Each page has a folder of its own, with the samples and the files in files/. A command in a `console` block must print
the lines after it, in order; `...` stands for any. The debugger's sessions are tests/debug/transcripts.c's.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PTXVM = Path(sys.argv[1]).resolve()
CONSOLE = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)


def shell(command, folder):
    environment = {**os.environ, "PATH": f"{PTXVM.parent}:{os.environ['PATH']}"}
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, shell=True, cwd=folder, env=environment, text=True, timeout=120, **streams)


def example_failures(text, folder):
    for block in CONSOLE.findall(text):
        if "(ptxvm) " in block:
            continue
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            if command.startswith("nvcc") and not shutil.which("nvcc"):
                return
            run = shell(command, folder)
            pattern = "(?:.*\n)*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", shown)))
            if run.returncode not in ((0, 3, 4) if shown else (0,)) or not re.search(pattern, run.stdout):
                yield f"{command}\ngave {run.returncode} and:\n{run.stdout}"


def option_failures(text, folder):
    """Options are read before --help is obeyed."""
    code = "\n".join(re.findall(r"(?ms)^```sh\n.*?^```|^    [^\n]*|`build/ptxvm [^`]*", text))
    for command in re.findall(r"(?m)^(?: *|`build/| *parallel )(ptxvm [a-z]+ (?:'.*?'|[^\n|>\\#])*)", code):
        if " -- " in command or not command.startswith("ptxvm exec"):
            run = shell(command.split(" -- ")[0].replace("(", "").replace(")", "") + " --help", folder)
            if run.returncode:
                yield f"{command}\n{run.stdout}"


def link_failures(text, page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"(?m)^    .*", "", text)):
        target = page.parent / path if path else page
        titles = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor and target.exists() else []
        anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
        if not target.exists() or (anchor and anchor not in anchors):
            yield f"there is no {path}#{anchor}"


def failures(page):
    text = page.read_text()
    with tempfile.TemporaryDirectory() as name:
        folder = shutil.copytree(HERE / "files", Path(name, "page"))
        for link, target in {
            "ptx-samples": ROOT / "ptx-samples",
            "tests": ROOT / "tests",
            "build": PTXVM.parent,
        }.items():
            (folder / link).symlink_to(target)
        found = [*example_failures(text, folder), *option_failures(text, folder), *link_failures(text, page)]
    return [f"FAIL {page.name}: {each}" for each in found]


def main():
    with ThreadPoolExecutor(2) as pool:
        found = [each for some in pool.map(failures, [ROOT / "README.md", *ROOT.glob("docs/*.md")]) for each in some]
    print(*found, sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
