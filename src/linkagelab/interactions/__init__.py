"""The search for interacting attributes, and its estimators."""
