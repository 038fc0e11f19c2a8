"""Shared by the compiled kernels: pixel access, colour spaces, SIMD vectors and nearest-centre search."""
