# The long runs of the extensions. This merges with config.yaml:
# snakemake --profile workflow/profiles/slurm --configfile config/cluster.yaml
reports_dir: results/cluster-report

problems:
  by-irrelevant-bits: {irrelevant: [0, 10, 30, 60, 100]}
  parity3-mux11:
    {label: 3-parity/11-multiplexer, low: parity, block_size: 3, high: multiplexer, blocks: 11, coding: shuffled}
  mux135: {label: 135-multiplexer, high: multiplexer, blocks: 135, coding: shuffled}
  mux264: {label: 264-multiplexer, high: multiplexer, blocks: 264, coding: shuffled}
  real-parity3-mux3:
    label: Real-valued 3-parity/3-multiplexer
    <<: &real {low: parity, block_size: 3, high: multiplexer, blocks: 3, coding: loose, real: true}
  real-parity3-mux6: {<<: *real, label: Real-valued 3-parity/6-multiplexer, blocks: 6}
  hidden3-woods1: {label: Woods1 behind 3-bit parities, maze: woods1, block_size: 3}
  hidden-maze4: {label: Maze4 behind 2-bit parities, maze: maze4, block_size: 2}

learners:
  ecga-10-100k:
    label: ECGA 10 (N = 100k)
    crossover: ecga
    population_size: 100000
    <<: &rates {type: xcs, dont_care_rate: 0.6, mutation_rate: 0.01}
  boa-10-0-100k: {<<: *rates, label: BOA 10/0 (N = 100k), crossover: boa, population_size: 100000}
  guided-200k: {<<: *rates, label: Guided XCS (N = 200k), crossover: guided, population_size: 200000}
  informed-200k: {<<: *rates, label: Informed (N = 200k), crossover: informed, population_size: 200000}
  default-guided-100k:
    {label: Guided XCS (N = 100k), type: xcs, crossover: guided, population_size: 100000}

experiments:
  gesmc-proposals: {problems: [HPosDec-3, HPosCount-3, HParDec-3, HParCount-3, mux6-padded]}
  guided-irrelevant: {learners: [guided, informed, ecga-10, boa-10-0], steps: 4000000}
  guided-block-size: {learners: [guided-100k, informed-100k], runs: 10, steps: 4000000}
  guided-block-count: {steps: 4000000}
  guided-irrelevant-bits: {learners: [guided, informed], steps: 4000000}
  guided-other-problems: {learners: [guided, informed, ecga-10, boa-10-0], steps: 4000000}
  guided-4-parity:
    {learners: [guided-100k, informed-100k, ecga-10-100k, boa-10-0-100k], runs: 10, steps: 4000000}
  guided-70-bits: {learners: [default-guided, default-uniform], steps: 4000000}
  guided-33-bits:
    protocol: learning-curve
    part: extensions
    problems: [parity3-mux11]
    learners: [guided-200k, informed-200k]
    runs: 10
    steps: 4000000
    test_every: 50000
    stop_when_solved: true
  guided-135-bits: &wide
    protocol: learning-curve
    part: extensions
    title: Guided XCS on the 135-multiplexer
    problems: [mux135]
    learners: [default-guided]
    runs: 10
    steps: 500000
    stop_when_solved: true
  guided-264-bits:
    <<: *wide
    title: Guided XCS on the 264-multiplexer
    problems: [mux264]
    learners: [default-guided-100k]
    runs: 3
    steps: 2000000
    test_every: 50000
  conjecture-real:
    problems: [real-parity2-mux3, real-parity2-mux6, real-parity3-mux3, real-parity3-mux6]
    runs: 30
    steps: 2000000
    test_every: 20000
  conjecture-maze: {problems: [hidden-woods1, hidden3-woods1, hidden-maze4], runs: 30, episodes: 100000}
