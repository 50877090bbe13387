# Snakemake reads this on every call.
rerun-incomplete: true  # after a kill, redo what was running
scheduler: greedy       # the default solves an integer program before every job
quiet: reason           # the reason is always a missing file: names change with contents
