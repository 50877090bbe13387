# Everything that `snakemake --cores 8` builds. docs/config.md explains each key.
results_dir: results
reports_dir: reports
seed: 0

problems:
  # The XCS study
  parity3-mux6: {low: parity, block_size: 3, high: multiplexer, blocks: 6, coding: loose}

  # The gESMC study: six relevant bits among fifteen
  HPosDec-2: {low: position, block_size: 2, high: decoder, blocks: 3, irrelevant: 9}
  HPosCount-2: {low: position, block_size: 2, high: count-ones, blocks: 3, irrelevant: 9}
  HParDec-2: {low: parity, block_size: 2, high: decoder, blocks: 3, irrelevant: 9}
  HParCount-2: {low: parity, block_size: 2, high: count-ones, blocks: 3, irrelevant: 9}
  HPosDec-3: {low: position, block_size: 3, high: decoder, blocks: 2, irrelevant: 9}
  HPosCount-3: {low: position, block_size: 3, high: count-ones, blocks: 2, irrelevant: 9}
  HParDec-3: {low: parity, block_size: 3, high: decoder, blocks: 2, irrelevant: 9}
  HParCount-3: {low: parity, block_size: 3, high: count-ones, blocks: 2, irrelevant: 9}
  mux6-padded: {high: multiplexer, blocks: 6, irrelevant: 5}

  # Guided XCS. A list makes one problem a value.
  shuffled-parity3-mux6: &shuffled
    {low: parity, block_size: 3, high: multiplexer, blocks: 6, coding: shuffled}
  padded-parity3-mux6: {<<: *shuffled, irrelevant: 30}
  parity4-mux6: {<<: *shuffled, block_size: 4}
  parity3-count3: {<<: *shuffled, high: count-ones, blocks: 3, irrelevant: 6}
  mixed-mux6: {<<: *shuffled, block_size: [[2, 4, 3, 2, 4, 3]]}
  parity3-mux11: {<<: *shuffled, blocks: 11}
  by-block-size: {<<: *shuffled, block_size: [2, 3, 4]}
  by-block-count: {<<: *shuffled, block_size: 2, blocks: [3, 6, 11]}
  by-irrelevant-bits: {<<: *shuffled, irrelevant: [0, 10, 30]}
  mux20: {high: multiplexer, blocks: 20, coding: shuffled}
  mux37: {high: multiplexer, blocks: 37, coding: shuffled}
  mux70: {high: multiplexer, blocks: 70, coding: shuffled}

learners:
  # The XCS study
  mutation-only: &study
    type: xcs
    crossover: none
    population_size: 20000
    dont_care_rate: 0.6
    mutation_rate: 0.01
    mutation: free
  uniform: {<<: *study, crossover: uniform}
  one-point: {<<: *study, crossover: one-point}
  two-point: {<<: *study, crossover: two-point}
  informed: {<<: *study, crossover: informed}
  ecga-10: {<<: *study, crossover: ecga, local_sample: 10, mcmc_steps: 0}
  ecga-50: {<<: *study, crossover: ecga, local_sample: 50, mcmc_steps: 0}
  informed-niche: {<<: *study, crossover: informed, mutation: niche}
  informed-mu0.001: {<<: *study, crossover: informed, mutation_rate: 0.001}
  ecga-10-mu0.001: {<<: *study, crossover: ecga, local_sample: 10, mcmc_steps: 0, mutation_rate: 0.001}
  ecga-50-mu0.001: {<<: *study, crossover: ecga, local_sample: 50, mcmc_steps: 0, mutation_rate: 0.001}
  boa-0-0: {<<: *study, crossover: boa, local_sample: 0, mcmc_steps: 0}
  boa-0-18: {<<: *study, crossover: boa, local_sample: 0, mcmc_steps: 18}
  boa-0-90: {<<: *study, crossover: boa, local_sample: 0, mcmc_steps: 90}
  boa-10-0: {<<: *study, crossover: boa, local_sample: 10, mcmc_steps: 0}
  boa-10-18: {<<: *study, crossover: boa, local_sample: 10, mcmc_steps: 18}
  boa-50-0: {<<: *study, crossover: boa, local_sample: 50, mcmc_steps: 0}
  boa-50-18: {<<: *study, crossover: boa, local_sample: 50, mcmc_steps: 18}

  # The gESMC study, and what its slides propose
  gesmc: {type: gesmc}
  c45: {type: c45}
  svm: {type: svm}
  gesmc-no-stop: {type: gesmc, zero_error_stop: false}
  gesmc-merge3: {type: gesmc, max_merge: 3}
  gesmc-annealed: {type: gesmc, annealing_steps: 40}
  gesmc-overlap: {type: gesmc, overlap: true}
  linkage: {type: linkage}

  # Guided XCS. `blocks: true` hands over the problem's true blocks, to leave out discovery.
  guided: &guided {<<: *study, crossover: guided}
  given-blocks: &given {<<: *guided, blocks: true}
  given-no-covering: {<<: *given, blockwise: [[crossover, mutation]]}
  given-no-mutation: {<<: *given, blockwise: [[covering, crossover]]}
  guided-100k: &larger {<<: *guided, population_size: 100000}
  informed-100k: {<<: *larger, crossover: informed}
  ecga-10-100k: {<<: *larger, crossover: ecga}
  boa-10-0-100k: {<<: *larger, crossover: boa}
  guided-200k: {<<: *guided, population_size: 200000}
  default-guided: {type: xcs, crossover: guided}
  default-uniform: {type: xcs, crossover: uniform}

experiments:
  table-1: {protocol: exhibit, part: xcs-study}
  table-2: {protocol: exhibit, part: xcs-study}
  figure-1: &figure
    protocol: learning-curve
    part: xcs-study
    problems: [parity3-mux6]
    learners: [mutation-only, uniform, one-point, two-point, informed]
    runs: 10
    steps: 1500000
  table-3: {protocol: exhibit, part: xcs-study}
  figure-2: {protocol: exhibit, part: xcs-study}
  figure-3:
    <<: *figure
    learners:
      [informed, mutation-only, uniform, ecga-10, ecga-50, informed-mu0.001,
       ecga-10-mu0.001, ecga-50-mu0.001]
  figure-4:
    <<: *figure
    learners: [informed, boa-0-18, boa-0-90, boa-10-0, boa-10-18, boa-50-0, boa-50-18]
  xcs-remarks:
    <<: *figure
    learners: [informed, informed-niche, boa-0-0]

  method-diagram: {protocol: exhibit, part: gesmc-study}
  schema-mapping: {protocol: exhibit, part: gesmc-study}
  problem-diagram: {protocol: exhibit, part: gesmc-study}
  blocks-2bit: &slides
    protocol: cross-validation
    part: gesmc-study
    problems: [HPosDec-2, HPosCount-2, HParDec-2, HParCount-2]
    learners: [gesmc, c45, svm]
    folds: 10
  blocks-3bit:
    <<: *slides
    problems: [HPosDec-3, HPosCount-3, HParDec-3, HParCount-3]
  no-guidance: {protocol: exhibit, part: gesmc-study}
  mux6-groups:
    <<: *slides
    problems: [mux6-padded]
    learners: [gesmc, gesmc-no-stop, gesmc-overlap]

  gesmc-proposals:
    protocol: cross-validation
    part: extensions
    problems: [HPosDec-3, HPosCount-3, HParDec-3, HParCount-3, mux6-padded]
    learners: [gesmc, gesmc-merge3, gesmc-annealed, gesmc-overlap, linkage]
  guided:
    protocol: learning-curve
    part: extensions
    problems: [shuffled-parity3-mux6]
    learners: [guided, informed, ecga-10, boa-10-0]
    runs: 10
    steps: 600000
  guided-discovery:
    protocol: learning-curve
    part: extensions
    problems: [shuffled-parity3-mux6, padded-parity3-mux6]
    learners: [guided]
    steps: 20000
    test_every: 1000
  guided-ablation: &race
    protocol: learning-curve
    part: extensions
    problems: [shuffled-parity3-mux6]
    learners: [informed, given-no-covering, given-no-mutation, given-blocks, guided]
    runs: 10
    steps: 600000
    stop_when_solved: true
  guided-irrelevant: {<<: *race, problems: [padded-parity3-mux6], learners: [guided]}
  guided-block-size:
    {<<: *race, problems: [by-block-size], learners: [guided-100k], runs: 3, steps: 1200000}
  guided-block-count: {<<: *race, problems: [by-block-count], learners: [guided, informed]}
  guided-irrelevant-bits: {<<: *race, problems: [by-irrelevant-bits], learners: [guided]}
  guided-other-problems:
    <<: *race
    problems: [parity3-count3, mixed-mux6]
    learners: [guided, informed, ecga-10, boa-10-0]
  guided-4-parity:
    <<: *race
    problems: [parity4-mux6]
    learners: [guided-100k, informed-100k, ecga-10-100k, boa-10-0-100k]
    runs: 3
    steps: 1200000
  guided-multiplexers:
    <<: *race
    problems: [mux20, mux37]
    learners: [default-guided, default-uniform]
    test_every: 2000
  guided-70-bits: {<<: *race, problems: [mux70], learners: [default-guided]}
  guided-33-bits:
    <<: *race
    problems: [parity3-mux11]
    learners: [guided-200k]
    runs: 3
    steps: 2000000
    test_every: 50000
