"""Least-squares surrogates of the class: gESMC, and the interaction search."""
