"""gESMC: greedy extraction of a structural model for classification."""
