# The long runs of guided XCS, beside config.yaml's, with which this merges:
# snakemake --profile workflow/profiles/slurm --configfile config/cluster.yaml
reports_dir: results/cluster-report

problems:
  parity3-mux11:
    {low: parity, block_size: 3, high: multiplexer, blocks: 11, coding: shuffled}
  mux70: {high: multiplexer, blocks: 70, coding: shuffled}
  by-block-size: {block_size: [2, 3, 4, 5]}
  by-irrelevant-bits: {irrelevant: [0, 10, 30, 60, 100]}

learners:
  large-guided: &large
    {type: xcs, crossover: guided, population_size: 200000, dont_care_rate: 0.7, mutation_rate: 0.01}
  large-informed: {<<: *large, crossover: informed}

experiments:
  guided-irrelevant: {learners: [guided, informed, ecga-10, boa-10-0], steps: 2000000}
  guided-block-size: {learners: [guided, informed], runs: 10, steps: 4000000}
  guided-block-count: {learners: [guided, informed], runs: 10, steps: 4000000}
  guided-irrelevant-bits: {learners: [guided, informed], runs: 10, steps: 4000000}
  guided-other-problems: {runs: 10, steps: 4000000}
  guided-multiplexers: {problems: [mux20, mux37, mux70], runs: 10, steps: 4000000}
  guided-33-bits:
    protocol: learning-curve
    part: extensions
    problems: [parity3-mux11]
    learners: [large-guided, large-informed]
    runs: 3
    steps: 4000000
    test_every: 50000
    stop_when_solved: true
