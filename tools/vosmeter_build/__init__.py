"""Turns the kernels into shared libraries. A wheel holds the libraries, and none of this.

`compiler` makes LLVM IR of a kernel with Numba, `machine_code` makes an object file of that for one target,
and `libraries` links those and keeps each step's product under the kernel's `fingerprint`.
"""
