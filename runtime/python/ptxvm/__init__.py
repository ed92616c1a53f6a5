"""Runs PTX kernels on NumPy arrays, with no GPU.

    module = ptxvm.load("saxpy.ptx")
    module["saxpy"](2.0, x, y, len(y), grid=4, block=256)

A launch copies its arrays to the device and back, and raises Fault if the kernel fails.
"""

from ._errors import Diagnostic, Error, Fault, Findings, InvalidPtx
from ._library import version as _version
from ._objects import Device, Kernel, Module, load

__all__ = ["Device", "Diagnostic", "Error", "Fault", "Findings", "InvalidPtx", "Kernel", "Module", "load"]
__version__ = _version()
