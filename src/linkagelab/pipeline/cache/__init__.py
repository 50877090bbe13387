"""What names a result, and how results are stored and published."""
