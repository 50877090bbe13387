"""The config: its schema, sweeps and checks."""
