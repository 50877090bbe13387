"""How much a config may ask for. Past these limits it is refused before anything is planned."""

MAX_RUNS = 10_000  # of one learner on one problem
MAX_FOLDS = 10_000
MAX_TESTS = 10_000  # in one run
MAX_VARIANTS = 1_000  # of one sweep
MAX_CELLS = 10**9  # of a generated table or test set
MAX_PARTS = 10_000  # of one scan
MAX_SERIES = 10_000  # pairs of a problem and a learner, in one experiment
MAX_ALL_RUNS = 200_000  # of the experiments that run
MAX_ALL_TESTS = 2_000_000  # their tests and folds, which the report holds in memory
