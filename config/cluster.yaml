# The long runs of guided XCS and its rivals. This merges with config.yaml:
# snakemake --profile workflow/profiles/slurm --configfile config/cluster.yaml
reports_dir: results/cluster-report

problems:
  by-irrelevant-bits: {irrelevant: [0, 10, 30, 60, 100]}
  parity3-mux11:
    {label: 3-parity/11-multiplexer, low: parity, block_size: 3, high: multiplexer, blocks: 11, coding: shuffled}

learners:
  ecga-10-100k:
    label: ECGA 10 (N = 100k)
    crossover: ecga
    population_size: 100000
    <<: &rates {type: xcs, dont_care_rate: 0.6, mutation_rate: 0.01}
  boa-10-0-100k: {<<: *rates, label: BOA 10/0 (N = 100k), crossover: boa, population_size: 100000}
  guided-200k: {<<: *rates, label: Guided XCS (N = 200k), crossover: guided, population_size: 200000}
  informed-200k: {<<: *rates, label: Informed (N = 200k), crossover: informed, population_size: 200000}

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
