"""The first stage for wide tables and genotypes: scan all sets of columns, and keep the best."""
