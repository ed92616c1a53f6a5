"""Tests of the reader of the table of forms."""

import tempfile
import unittest
from pathlib import Path

from forms import reject_overlaps
from table import Table, TableError, read_table


def read(text: str) -> Table:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "test.forms"
        path.write_text(f"op x\n{text}", encoding="utf-8")
        table = read_table([path])
    reject_overlaps(table)
    return table


class TableTest(unittest.TestCase):
    def test_expands_optional_groups(self) -> None:
        pattern = read("set t = u16|u32\nx{.xorsign.abs}.$t d").forms[0].pattern
        want = [("u16",), ("u32",), ("xorsign", "abs", "u16"), ("xorsign", "abs", "u32")]
        self.assertEqual(list(pattern.expand()), want)
        self.assertFalse(pattern.accepts(("abs", "u16")))

    def test_only_types_keep_their_order(self) -> None:
        pattern = read("x.rn.f32.s32 d").forms[0].pattern
        self.assertTrue(pattern.accepts(("f32", "s32", "rn")))
        self.assertFalse(pattern.accepts(("rn", "s32", "f32")))

    def test_operand_types(self) -> None:
        form = read("x.wide.s16.f32 d:wide, a, b:T2, c:u32").forms[0]
        mods = form.pattern.mods(("wide", "s16", "f32"))
        types = [operand.type_under(mods) for operand in form.operands]
        self.assertEqual(types, ["TYPE_S32", "TYPE_S16", "TYPE_F32", "TYPE_U32"])

    def test_forms_may_differ_in_operand_count_alone(self) -> None:
        self.assertEqual(len(read("x.f32 d, a\nx.f32 d, a, b").forms), 2)

    def test_mistakes(self) -> None:
        rows = [
            ("x{.ftz}.f32 d\nx.sat{.ftz}.f32 d\nx.f32.ftz d", "test.forms:4: x.f32.ftz also matches"),
            ("x.$missing d", "neither a word nor a set"),
            ("x.f32 d:T2", "which the pattern lacks"),
            ("x.f32 d/loud", "unknown operand flag"),
            ("y.f32 d", "not in a block of its opcode"),
        ]
        for text, message in rows:
            with self.subTest(text), self.assertRaisesRegex(TableError, message):
                read(text)


if __name__ == "__main__":
    unittest.main()
