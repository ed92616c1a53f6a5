"""Unloads the driver while a kernel spins, and then exits: unload_test.py PTXVM"""

import subprocess
import sys

PROGRAM = """
import _ctypes, ctypes, time
cuda, context, module, kernel = ctypes.CDLL("libcuda.so.1"), *(ctypes.c_void_p() for _ in range(3))
ptx = b".version 8.0 .target sm_90 .address_size 64 .global .u64 n; .entry k() { l: red.global.add.u64 [n], 1; bra l; }"
assert not (cuda.cuInit(0) or cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) or cuda.cuCtxSetCurrent(context))
assert not cuda.cuModuleLoadData(ctypes.byref(module), ptx)
assert not cuda.cuModuleGetFunction(ctypes.byref(kernel), module, b"k")
assert not cuda.cuLaunchKernel(kernel, 8, 1, 1, 32, 1, 1, 0, None, None, None)
time.sleep(0.1)
_ctypes.dlclose(cuda._handle)
time.sleep(0.1)
raise SystemExit(42)
"""

for options in ([], ["--check", "all"], ["--profile"]):
    run = subprocess.run([sys.argv[1], "exec", *options, "--", sys.executable, "-c", PROGRAM], timeout=60, check=False)
    assert run.returncode == 42, (options, run.returncode)
