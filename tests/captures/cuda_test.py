"""Captures and forms of LAUNCH that need the CUDA toolkit: cuda_test.py PTXVM"""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from toolkit import find_toolkit

find_toolkit()
PTXVM = Path(sys.argv.pop()).resolve()
HERE = Path(__file__).resolve().parent


class WithToolkit(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *words, stdin=""):
        return subprocess.run(
            words, cwd=self.folder, input=stdin, capture_output=True, text=True, timeout=300, check=False
        )

    def test_each_launch_of_thrust_replays(self):
        built = self.call("nvcc", "-arch=compute_90", "-cudart", "shared", HERE / "sort.cu", "-o", "sort")
        self.assertEqual(built.returncode, 0, built.stderr)
        self.assertEqual(self.call(PTXVM, "exec", "--seed", "1", "--capture", "d", "./sort").returncode, 0)
        captures = sorted(self.folder.glob("d/*.ptxcap"))
        self.assertGreater(len(captures), 4)
        for capture in captures:
            replay = self.call(PTXVM, "run", "--json", capture)
            self.assertIs(json.loads(replay.stdout)["capture"]["same"], True, replay.stderr)

    def test_the_debugger_lands_at_a_hang_in_a_cuda_file(self):
        shutil.copy(HERE / "hang.cu", self.folder)
        session = self.call(PTXVM, "debug", "hang.cu")
        self.assertIn("deadlock", session.stdout, session.stderr)
        self.assertIn("while (*flag != 1) {}", session.stdout)

    def test_a_fat_binary_stands_for_its_ptx(self):
        (self.folder / "k.cu").write_text("__global__ void twice(int *x) { x[threadIdx.x] *= 2; }")
        self.call("nvcc", "-arch=sm_90", "-fatbin", "k.cu")
        for file in "k.cu", "k.fatbin":
            run = self.call(PTXVM, "run", file, "--block", "2", "s32=3,4", "--expect", "0=s32=6,8")
            self.assertEqual(run.returncode, 0, run.stderr)


if __name__ == "__main__":
    unittest.main()
