"""The page of `ptxvm trace --html`, in a real browser. Skipped if there is no Chromium.

Usage: test_page.py PTXVM
"""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from browser import Browser

SKIPPED = 77
KERNELS = Path(__file__).resolve().parent / "kernels"
SAMPLES = KERNELS.parents[2] / "ptx-samples"
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), "")


class PageTest(unittest.TestCase):
    folder: Path
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder, ignore_errors=True)
        cls.browser = Browser(CHROMIUM, cls.folder / "profile")
        cls.addClassCleanup(cls.browser.close)

    def show(self, ptx: Path, *words: str, status: int = 0) -> None:
        page = self.folder / "page.html"
        command = [sys.argv[1], "trace", str(ptx), "--seed", "0", "--html", str(page), *words]
        done = subprocess.run(command, capture_output=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        page.read_text(encoding="utf-8")
        self.browser.open(page.as_uri())

    def tearDown(self) -> None:
        requests = [each["request"]["url"] for each in self.browser.seen("Network.requestWillBeSent")]
        self.assertEqual(requests, [(self.folder / "page.html").as_uri()])
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown") + self.browser.seen("Log.entryAdded"), [])

    def text(self, selector: str) -> str:
        return "\n".join(self.browser.each(selector))

    def lanes(self, selector: str = "#rows .now i") -> str:
        return "".join(state[0] if state != "gone" else "x" for state in self.browser.each(selector, "className"))

    def test_time_drives_every_view(self) -> None:
        self.show(KERNELS / "diamond.ptx")
        self.assertEqual(self.lanes(), "aaaaaaaa")
        self.assertEqual(self.text("#graph .title").split("\n"), ["entry", "LOW", "line 12", "JOIN", "line 21"])
        self.browser.press("n")
        self.assertIn("lanes 3–7 go to line 12; lanes 0–2 go to line 17", self.text("#story"))
        self.assertEqual(len(self.browser.each(".edge.taken")), 2)
        self.browser.press("ArrowRight", "ArrowRight", "ArrowDown")
        self.assertEqual(self.lanes(), "wwwagaga")
        self.assertIn("@%p add.u32", self.text("#code .now"))
        self.assertEqual(self.text(".block.current .title"), "line 12")
        self.assertEqual(self.text(".block.pending .title"), "JOIN")
        self.assertIn("Join at line 19, from the split at line 11: 0 of 8 there", self.text("#stack"))
        self.browser.press("n", "ArrowLeft")
        self.assertEqual(self.lanes(".entry.pending i"), "eeeaaaaa")
        self.browser.click("#slider", across=10 / 11)
        self.assertEqual((self.text("#clock"), self.lanes()), ("step 11 of 11", "aaaaaaax"))
        self.browser.press("Home")
        self.browser.click(".block.joins")
        self.assertEqual(self.text("#clock"), "step 9 of 11")

    def test_folds_open_and_close(self) -> None:
        self.show(KERNELS / "nested.ptx", "1", "10")
        self.assertEqual(self.text(".fold"), "▸ passes 4–7: 12 steps")
        self.assertNotIn("14", self.browser.each("#rows .step"))
        self.browser.click(".fold")
        self.assertIn("14", self.browser.each("#rows .step"))
        self.browser.press(*["ArrowDown"] * 13)
        self.assertEqual(self.text("#clock"), "step 14 of 38, pass 4 of 10")
        self.browser.press("f", "ArrowDown")
        self.assertEqual(self.text("#clock"), "step 26 of 38, pass 8 of 10")

    def test_a_long_run_says_what_it_lacks(self) -> None:
        self.show(KERNELS / "nested.ptx", "1", "1000", "--rows", "20")
        self.assertIn("steps not kept", self.text(".gap"))

    def test_a_fault_is_where_it_opens(self) -> None:
        self.show(KERNELS / "shapes.ptx", "-k", "traps", "--block", "4", "2", status=3)
        self.assertIn("(trap), in this warp", self.text("#fault"))
        self.assertEqual(self.lanes(), "ggag")

    def test_a_warp_that_never_ran(self) -> None:
        self.show(KERNELS / "shapes.ptx", "-k", "traps", "--grid", "9", "--in-block", "8", "0", status=3)
        self.assertIn("never ran", self.text("#story"))

    def test_text_stays_text(self) -> None:
        markup = "</script><!--<script><img src=x onerror=alert(1)>'&amp;@DATA@"
        path = self.folder / os.fsdecode(b"<b>\"'\xff.ptx")
        (self.folder / "<i>.cu").write_text(markup)
        head = f'// {markup} \udcff\n.version 8.0\n.target sm_90\n.address_size 64\n.file 1 "<i>.cu"\n'
        path.write_bytes(os.fsencode(head + ".entry k() {\n.loc 1 1 0\nret;\n}\n"))
        self.show(path)
        self.assertIn("<b>\"'\ufffd.ptx", self.text("#launch"))
        self.assertIn(f"// {markup} \ufffd", self.text("#code"))
        self.assertEqual(self.text("#source"), f"<i>.cu:1{markup}")
        self.assertEqual(self.browser.each("img"), [])

    def test_every_moment_of_some_samples(self) -> None:
        for name in ("branch_table", "recursion", "producer_consumer"):
            self.show(SAMPLES / f"{name}.ptx", "--rows", "60")
            self.browser.evaluate("rows.forEach((_, moment) => goTo(moment))")
            self.assertEqual(self.text("#story"), "Every lane has exited. ")


if __name__ == "__main__":
    if not CHROMIUM:
        sys.exit(SKIPPED)
    unittest.main(argv=sys.argv[:1])
