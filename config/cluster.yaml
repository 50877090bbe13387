# The long runs of guided XCS and its rivals. This merges with config.yaml:
# snakemake --profile workflow/profiles/slurm --configfile config/cluster.yaml
reports_dir: results/cluster-report

problems:
  by-irrelevant-bits: {irrelevant: [0, 10, 30, 60, 100]}

learners:
  informed-200k:
    {type: xcs, crossover: informed, population_size: 200000, dont_care_rate: 0.6, mutation_rate: 0.01}

experiments:
  guided-irrelevant: {learners: [guided, informed, ecga-10, boa-10-0], steps: 4000000}
  guided-block-size: {learners: [guided-100k, informed-100k], runs: 10, steps: 4000000}
  guided-block-count: {steps: 4000000}
  guided-irrelevant-bits: {learners: [guided, informed], steps: 4000000}
  guided-other-problems: {steps: 4000000}
  guided-4-parity: {runs: 10, steps: 4000000}
  guided-70-bits: {learners: [default-guided, default-uniform], steps: 4000000}
  guided-33-bits: {learners: [guided-200k, informed-200k], runs: 10, steps: 4000000}
