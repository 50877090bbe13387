"""Responses, additive models and tests."""
