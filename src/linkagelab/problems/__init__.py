"""Benchmark problems with known blocks, and the exact analysis of a rule on them."""
