"""The `linkagelab` command."""
