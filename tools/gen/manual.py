"""Writes the man page or a shell's completions from the command's own help: manual.py PTXVM man|bash|zsh|fish"""

import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

OPTION = re.compile(r"^  +(?:(-\w), )?(--[a-z-]+)(?: (\S+))? +(\S.*)$", re.MULTILINE)


@dataclass
class Option:
    letter: str
    name: str
    value: str
    meaning: str

    @property
    def choices(self) -> list[str]:
        return self.value.split("|") if re.fullmatch(r"[a-z]+(\|[a-z]+)+", self.value) else []


@dataclass
class Command:
    name: str
    summary: str
    help: str

    @property
    def options(self) -> list[Option]:
        return [*(Option(*found) for found in OPTION.findall(self.help)), Option("-h", "--help", "", "show the help")]


def ask(*words: str) -> str:
    return subprocess.run([sys.argv[1], *words], capture_output=True, text=True, check=True).stdout


def roff(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def man_paragraph(lines: list[str]) -> Iterator[str]:
    """A line with no indentation is prose; an indented one is an option, or stands as it is."""
    yield ".PP"
    for line in lines:
        if option := OPTION.match(line):
            letter, name, value, meaning = option.groups()
            label = f"{letter}, {name}" if letter else name
            yield f".TP\n\\fB{roff(label)}\\fR \\fI{roff(value or '')}\\fR\n{roff(meaning)}"
        else:
            yield f".EX\n{roff(line)}\n.EE" if line.startswith(" ") else roff(line)


def man(commands: list[Command]) -> Iterator[str]:
    overview = ask("--help").splitlines()
    yield f'.TH PTXVM 1 "" "{ask("--version").strip()}"\n.SH NAME\nptxvm \\- run NVIDIA PTX kernels on the CPU'
    yield f".SH SYNOPSIS\n.B ptxvm\n.I COMMAND\n\\&...\n.SH DESCRIPTION\n{roff(overview[0])}"
    for command in commands:
        yield f".SH PTXVM {command.name.upper()}"
        for paragraph in command.help.split("\n\n"):
            yield from man_paragraph(paragraph.splitlines())
    yield f".SH EXIT STATUS\n{roff(overview[-1].removeprefix('Exit status: '))}"


def bash(commands: list[Command]) -> Iterator[str]:
    yield "_ptxvm() {\n    local words='' word=${COMP_WORDS[COMP_CWORD]}"
    yield '    case "$COMP_CWORD ${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]} $word" in'
    yield f"    1\\ *) words='{' '.join(command.name for command in commands)} --help --version' ;;"
    for name, choices in {each.name: each.choices for command in commands for each in command.options}.items():
        if choices:
            yield f"    *\\ {name}\\ *) words='{' '.join(choices)}' ;;"
    for command in commands:
        yield f"    *\\ {command.name}\\ *\\ -*) words='{' '.join(each.name for each in command.options)}' ;;"
    yield '    esac\n    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")\n}'
    yield "complete -o default -F _ptxvm ptxvm"


def zsh(commands: list[Command]) -> Iterator[str]:
    def quote(text: str) -> str:
        return re.sub(r"[][:\\]", r"\\\g<0>", text).replace("'", "'\\''")

    yield "#compdef ptxvm\nif ((CURRENT == 2)); then\n    local -a commands=("
    yield from (f"        '{command.name}:{quote(command.summary)}'" for command in commands)
    yield "    )\n    _describe command commands\n    return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in"
    for command in commands:
        yield f"{command.name}) _arguments -S \\"
        for option in command.options:
            action = f"({' '.join(option.choices)})" if option.choices else "_files"
            value = f":{quote(option.value)}:{action}" if option.value else ""
            yield f"    '*{option.name}[{quote(option.meaning)}]{value}' \\"
        yield "    '*:file:_files' ;;"
    yield "esac"


def fish(commands: list[Command]) -> Iterator[str]:
    def quote(text: str) -> str:
        return "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"

    for command in commands:
        yield f"complete -c ptxvm -f -n __fish_use_subcommand -a {command.name} -d {quote(command.summary)}"
        for option in command.options:
            value = f" -x -a {quote(' '.join(option.choices))}" if option.choices else " -r" if option.value else ""
            when = f"-n '__fish_seen_subcommand_from {command.name}'"
            yield f"complete -c ptxvm {when} -l {option.name[2:]}{value} -d {quote(option.meaning)}"


def main() -> None:
    writers: dict[str, Callable[[list[Command]], Iterator[str]]] = {"man": man, "bash": bash, "zsh": zsh, "fish": fish}
    listed = ask("--help").split("Commands:\n")[1].split("\n\n")[0]
    commands = [Command(name, text, ask(name, "--help")) for name, text in re.findall(r"^  (\w+) +(.*)", listed, re.M)]
    print(*writers[sys.argv[2]](commands), sep="\n")


if __name__ == "__main__":
    main()
