"""The installed wheel: `pip install . pytest && pytest tests/python`."""

import ctypes
import gc
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import ptxvm
import pytest

SAMPLES = Path(__file__).parents[2] / "ptx-samples"
HEADER = ".version 8.0\n.target sm_90\n.address_size 64\n"


def kernel(parameters, body, prelude="", **options):
    text = f"{HEADER}{prelude}\n.entry k({parameters}) {{\n.reg .b64 %p, %x; .reg .b32 %r;\n{body}\n}}"
    return ptxvm.Module(text, device=ptxvm.Device(**options))["k"]


@pytest.fixture
def add():
    return ptxvm.load(SAMPLES / "vector_add.ptx")["vector_add"]


def test_arrays_go_in_and_come_back(add):
    a, c = np.arange(1000, dtype=np.float32), np.zeros(1000, np.float32)
    gc.collect()
    add(a, a, c, len(c), grid=4, block=256)
    np.testing.assert_array_equal(c, 2 * a)


def test_any_layout_and_byte_order(add):
    a = np.arange(6, dtype=">f4").reshape(2, 3).T
    whole = np.zeros((3, 4), np.float32)
    add(a, np.broadcast_to(np.float32(1), (3, 2)), whole[:, ::2], np.int64(6))
    np.testing.assert_array_equal(whole, [[1, 0, 4, 0], [2, 0, 5, 0], [3, 0, 6, 0]])


def test_an_array_may_be_input_and_output(add):
    a = np.ones(4, np.float32)
    add(a, a[:], a, 4)
    assert a.tolist() == [2] * 4


def test_a_fault_says_where(add):
    a = np.ones(8, np.float32)
    with pytest.raises(ptxvm.Fault, match="past the end of `c`") as caught:
        add(a, a, np.zeros(7, np.float32), 8)
    fault = caught.value
    assert (fault.kind, fault.space, fault.block, fault.thread) == ("out-of-bounds", "global", (0, 0, 0), (7, 0, 0))
    assert "st.global" in (SAMPLES / "vector_add.ptx").read_text().splitlines()[fault.line - 1]


def test_invalid_ptx_lists_its_mistakes():
    with pytest.raises(ptxvm.InvalidPtx) as caught:
        kernel("", "ad.u32 %r, 1, 2;")
    (mistake,) = caught.value.diagnostics
    assert (mistake.line, mistake.column) == (7, 1) and "add" in mistake.message


def test_wrong_arguments_are_refused(add):
    a = np.ones(8, np.float32)
    frozen = np.frombuffer(bytes(32), np.float32)
    for arguments, options, error, said in [
        ((a, a, a), {}, TypeError, "was given 3"),
        ((a, a, a, 1.5), {}, TypeError, "cannot take the float"),
        ((a, a, a, 2**32), {}, OverflowError, "cannot hold"),
        ((a, a, a, a), {}, TypeError, "is no pointer"),
        (([1.0], a, a, 1), {}, TypeError, "cannot take a list"),
        ((a[1:], a[1:], a[:-1], 1), {}, ValueError, "overlap"),
        ((a, a, frozen, 1), {}, ValueError, "read-only"),
        ((a, a, a, 1), {"grid": -1}, ValueError, "grid cannot be -1"),
        ((a, a, a, 1), {"block": (64, 64)}, ptxvm.Error, "64 x 64 x 1"),
        ((None, a, a, 1), {}, ptxvm.Fault, "null pointer"),
    ]:
        with pytest.raises(error, match=said):
            add(*arguments, **options)


class Pair(ctypes.Structure):
    _fields_ = (("low", ctypes.c_uint32), ("high", ctypes.c_uint32))


@pytest.mark.parametrize(
    ("declared", "value", "bits"),
    [
        (".f64 v", 2, 0x4000000000000000),
        (".b64 v", 2.0, 0x4000000000000000),
        (".b64 v", -2, 2**64 - 2),
        (".b64 v", np.float64(-0.0), 1 << 63),
        (".align 8 .b8 v[8]", Pair(1, 2), 0x200000001),
        (".align 8 .b8 v[8]", np.array((1, 2), "u4,u4")[()], 0x200000001),
    ],
)
def test_scalars_and_structs(declared, value, bits):
    out = np.zeros(1, np.uint64)
    body = "ld.param.u64 %p, [out]; ld.param.b64 %x, [v]; st.global.b64 [%p], %x;"
    kernel(f".param .u64 out, .param {declared}", body)(out, value)
    assert out[0] == bits


def test_variables_host_functions_and_cpp_names():
    text = """.const .s32 given; .global .s32 result; .extern .func (.param .s32 r) square(.param .s32 x);
        .entry _Z4stepv() { .reg .s32 %r; ld.const.s32 %r, [given]; call (%r), square, (%r); st.s32 [result], %r; }"""
    module = ptxvm.Module(HEADER + text)
    module.bind("square", ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(lambda x: x * x))
    module.write("given", np.int32(-9))
    module["step"](block=1)
    assert module.read("result", np.int32).tolist() == [81] and list(module) == ["_Z4stepv"]
    with pytest.raises(KeyError, match="choose from _Z4stepv"):
        module["stop"]


def test_printf_reaches_stdout(capsys):
    ptxvm.load(SAMPLES / "hello.ptx")["hello"](block=2)
    assert capsys.readouterr().out.count("\n") == 2


ENDLESS = "mov.u64 %x, 0; again: add.u64 %x, %x, 1; setp.ne.u64 %q, %x, 0; @%q bra again;"


def test_options_limit_a_kernel():
    with pytest.raises(ptxvm.Fault) as caught:
        kernel("", ".reg .pred %q;" + ENDLESS, max_steps=1000)()
    assert caught.value.kind == "step-limit"
    with pytest.raises(ptxvm.Error, match="steps"):
        ptxvm.Device(steps=1)


def test_ctrl_c_stops_a_kernel(capsys):
    endless = kernel("", ".reg .pred %q;" + ENDLESS)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        endless()
    assert "was stopped" in capsys.readouterr().err


def test_the_command_and_its_drop_ins_come_with_the_package(tmp_path):
    command = Path(sys.executable).with_name("ptxvm")
    client = "import ctypes; print(ctypes.CDLL('libcudart.so.13').cudaFree(None))"
    for words, said in [(["run", SAMPLES / "vector_add.ptx"], "c: f32"), (["exec", sys.executable, "-c", client], "0")]:
        assert (
            said in subprocess.run([command, *words], cwd=tmp_path, check=True, capture_output=True, text=True).stdout
        )


def test_a_finding_is_raised():
    reverse = ptxvm.load(SAMPLES / "bug_race.ptx", device=ptxvm.Device(check="race"))["reverse"]
    with pytest.raises(ptxvm.Findings, match="between warps") as caught:
        reverse(np.arange(64, dtype=np.uint32), block=64)
    assert [each["variable"] for each in caught.value.findings] == ["tile"]


def test_a_profile_counts_bank_conflicts():
    device, square = ptxvm.Device(profile=True), np.zeros(1024, np.uint32)
    ptxvm.load(SAMPLES / "transpose.ptx", device=device)["transpose"](square, square.copy(), 32, block=(32, 32))
    assert device.profile()["kernels"][0]["total"]["bank_conflicts"] == 32 * 31
