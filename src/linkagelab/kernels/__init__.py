"""What all Numba kernels share: compilation, bit operations and random numbers."""
