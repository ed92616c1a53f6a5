"""Types at `ptxvm debug` on a pseudo-terminal. Usage: terminal_test.py PTXVM SAMPLES_FOLDER"""

import fcntl
import os
import pty
import select
import signal
import struct
import sys
import tempfile
import termios
import time
import unittest
from pathlib import Path

PATIENCE_SECONDS = 30
ENDLESS_KERNEL = """.version 8.0
.target sm_90
.address_size 64
.visible .entry count() {
    .reg .u64 %n;
AGAIN:
    add.u64 %n, %n, 1;
    bra AGAIN;
}
"""


class Terminal:
    def __init__(self, *arguments: str) -> None:
        self.master, self.slave = pty.openpty()
        fcntl.ioctl(self.slave, termios.TIOCSWINSZ, struct.pack("HHHH", 30, 100, 0, 0))
        self.settings = termios.tcgetattr(self.slave)
        self.unread = b""
        self.process = os.fork()
        if self.process == 0:
            os.setsid()
            fcntl.ioctl(self.slave, termios.TIOCSCTTY, 0)
            for stream in range(3):
                os.dup2(self.slave, stream)
            environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "1", "EDITRC": os.devnull}
            os.execve(sys.argv[1], ["ptxvm", "debug", *arguments], environment)

    def expect(self, text: str) -> None:
        while text.encode() not in self.unread:
            if not select.select([self.master], [], [], PATIENCE_SECONDS)[0]:
                raise AssertionError(f"no {text!r} in {self.unread!r}")
            self.unread += os.read(self.master, 4096)
        self.unread = self.unread.partition(text.encode())[2]

    def type(self, keys: str, *expected: str) -> None:
        """Types at the next prompt."""
        self.expect("(ptxvm) ")
        # The prompt comes just before the editor takes the terminal over, which until then echoes the keys itself.
        for _ in range(PATIENCE_SECONDS * 100):
            if not termios.tcgetattr(self.slave)[3] & termios.ICANON:
                break
            time.sleep(0.01)
        os.write(self.master, keys.encode())
        for text in expected:
            self.expect(text)

    def status(self) -> int:
        status = os.waitstatus_to_exitcode(os.waitpid(self.process, 0)[1])
        self.process = 0
        return status

    def close(self) -> None:
        if self.process:
            os.kill(self.process, signal.SIGKILL)
            self.status()
        os.close(self.master)
        os.close(self.slave)


class TerminalTest(unittest.TestCase):
    def open(self, *arguments: str) -> Terminal:
        terminal = Terminal(*(arguments or [f"{sys.argv[2]}/collatz.ptx"]))
        self.addCleanup(terminal.close)
        return terminal

    def expect_end(self, terminal: Terminal, status: int) -> None:
        self.assertEqual(terminal.status(), status)
        self.assertEqual(termios.tcgetattr(terminal.slave), terminal.settings)

    def test_repeating_history_and_completion(self) -> None:
        terminal = self.open()
        terminal.type("step 2\n", "step 2\r\n", ", step 2")
        terminal.type("\n", ", step 4")
        terminal.type("\x1b[A\n", ", step 6")
        terminal.type("pri\t%thr\t\n", "%thread = lane")
        terminal.type("quit\n")
        self.expect_end(terminal, 0)

    def test_slips_keep_the_place(self) -> None:
        terminal = self.open()
        terminal.type("step 3\n", ", step 3")
        terminal.type("stpe\n", "did you mean step?")
        terminal.type("continue", "continue")
        os.write(terminal.master, b"\x03frame\n")
        terminal.expect(", step 3")
        terminal.type("\x04", "goto 3")
        self.expect_end(terminal, 0)

    def test_ctrl_c_ends_a_run(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "count.ptx")
            path.write_text(ENDLESS_KERNEL)
            terminal = self.open(str(path))
            terminal.type("continue\n", "continue\r\n")
            while not select.select([terminal.master], [], [], 0.2)[0]:
                os.kill(terminal.process, signal.SIGINT)
            terminal.expect("interrupted")
            terminal.type("back\n", "in count, step")

    def test_a_signal_leaves_the_full_screen(self) -> None:
        terminal = self.open()
        terminal.type("layout\n", "\x1b[?1049h", "changed registers")
        terminal.type("step\n", "* %thread = lane", "(ptxvm) ")
        os.kill(terminal.process, signal.SIGTERM)
        terminal.expect("\x1b[?1049l")
        self.expect_end(terminal, -signal.SIGTERM)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
