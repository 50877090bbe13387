"""Experiments: the config, the protocols that train learners, and their results."""
