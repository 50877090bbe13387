"""The XCS classifier system, with simple, model-based and guided variation."""
