# Everything that `snakemake --cores 8` builds. docs/config.md explains each key.
results_dir: results
reports_dir: reports
seed: 0

problems:
  # The XCS study
  parity3-mux6:
    {label: 3-parity/6-multiplexer, low: parity, block_size: 3, high: multiplexer, blocks: 6, coding: loose}

  # The gESMC study: six relevant bits among fifteen
  HPosDec-2:
    {label: 2-bit HPosDec, low: position, block_size: 2, high: decoder, blocks: 3, irrelevant: 9}
  HPosCount-2:
    {label: 2-bit HPosCount, low: position, block_size: 2, high: count-ones, blocks: 3, irrelevant: 9}
  HParDec-2: {label: 2-bit HParDec, low: parity, block_size: 2, high: decoder, blocks: 3, irrelevant: 9}
  HParCount-2:
    {label: 2-bit HParCount, low: parity, block_size: 2, high: count-ones, blocks: 3, irrelevant: 9}
  HPosDec-3:
    {label: 3-bit HPosDec, low: position, block_size: 3, high: decoder, blocks: 2, irrelevant: 9}
  HPosCount-3:
    {label: 3-bit HPosCount, low: position, block_size: 3, high: count-ones, blocks: 2, irrelevant: 9}
  HParDec-3: {label: 3-bit HParDec, low: parity, block_size: 3, high: decoder, blocks: 2, irrelevant: 9}
  HParCount-3:
    {label: 3-bit HParCount, low: parity, block_size: 3, high: count-ones, blocks: 2, irrelevant: 9}
  mux6-padded: {label: 6-multiplexer, high: multiplexer, blocks: 6, irrelevant: 5}

  # Guided XCS. A list makes one problem a value.
  shuffled-parity3-mux6:
    label: 3-parity/6-multiplexer (shuffled)
    <<: &shuffled {low: parity, block_size: 3, high: multiplexer, blocks: 6, coding: shuffled}
  padded-parity3-mux6: {<<: *shuffled, label: 3-parity/6-multiplexer in 48 bits, irrelevant: 30}
  parity4-mux6: {<<: *shuffled, label: 4-parity/6-multiplexer, block_size: 4}
  parity3-count3: {<<: *shuffled, label: 3-parity/count-ones, high: count-ones, blocks: 3, irrelevant: 6}
  mixed-mux6: {<<: *shuffled, label: Mixed parities/6-multiplexer, block_size: [[2, 4, 3, 2, 4, 3]]}
  by-block-size: {<<: *shuffled, label: Parity/6-multiplexer, block_size: [2, 3, 4]}
  by-block-count: {<<: *shuffled, label: 2-parity/multiplexer, block_size: 2, blocks: [3, 6, 11]}
  by-irrelevant-bits: {<<: *shuffled, label: 3-parity/6-multiplexer, irrelevant: [0, 10, 30]}
  mux20: {label: 20-multiplexer, high: multiplexer, blocks: 20, coding: shuffled}
  mux37: {label: 37-multiplexer, high: multiplexer, blocks: 37, coding: shuffled}
  mux70: {label: 70-multiplexer, high: multiplexer, blocks: 70, coding: shuffled}

  # Mazes, and the XCS study's two conjectures
  woods1: {label: Woods1, maze: woods1}
  woods14: {label: Woods14, maze: woods14}
  maze4: {label: Maze4, maze: maze4}
  maze5: {label: Maze5, maze: maze5}
  maze6: {label: Maze6, maze: maze6}
  padded-maze6: {label: Maze6 with 30 irrelevant bits, maze: maze6, irrelevant: 30}
  hidden-woods1: {label: Woods1 behind 2-bit parities, maze: woods1, block_size: 2}
  real-parity2-mux3:
    label: Real-valued 2-parity/3-multiplexer
    <<: &real {low: parity, block_size: 2, high: multiplexer, blocks: 3, coding: loose, real: true}
  real-parity2-mux6: {<<: *real, label: Real-valued 2-parity/6-multiplexer, blocks: 6}

learners:
  # The XCS study. Every setting is named, so that no change of a default reaches its runs.
  mutation-only:
    label: Mutation alone
    crossover: none
    <<: &study
      type: xcs
      population_size: 20000
      dont_care_rate: 0.6
      mutation_rate: 0.01
      mutation: free
      learning_rate: 0.2
      accuracy_falloff: 1
      accuracy_power: 5
      error_threshold: 10
      ga_threshold: 25
      crossover_rate: 1
      deletion_threshold: 20
      deletion_fraction: 0.1
      subsumption_threshold: 20
      tournament_share: 0.4
      model_interval: 10000
      model_experience: 20
      model_error: 400
  uniform: {<<: *study, label: Uniform crossover, crossover: uniform}
  one-point: {<<: *study, label: One-point crossover, crossover: one-point}
  two-point: {<<: *study, label: Two-point crossover, crossover: two-point}
  informed: {<<: *study, label: Informed crossover, crossover: informed}
  ecga-10: {<<: *study, label: ECGA 10, crossover: ecga, local_sample: 10, mcmc_steps: 0}
  ecga-50: {<<: *study, label: ECGA 50, crossover: ecga, local_sample: 50, mcmc_steps: 0}
  informed-niche: {<<: *study, label: Informed with niche mutation, crossover: informed, mutation: niche}
  informed-mu0.001: {<<: *study, label: Informed (μ = 0.001), crossover: informed, mutation_rate: 0.001}
  ecga-10-mu0.001:
    {<<: *study, label: ECGA 10 (μ = 0.001), crossover: ecga, local_sample: 10, mcmc_steps: 0, mutation_rate: 0.001}
  ecga-50-mu0.001:
    {<<: *study, label: ECGA 50 (μ = 0.001), crossover: ecga, local_sample: 50, mcmc_steps: 0, mutation_rate: 0.001}
  boa-0-0: {<<: *study, label: BOA 0/0, crossover: boa, local_sample: 0, mcmc_steps: 0}
  boa-0-18: {<<: *study, label: BOA 0/18, crossover: boa, local_sample: 0, mcmc_steps: 18}
  boa-0-90: {<<: *study, label: BOA 0/90, crossover: boa, local_sample: 0, mcmc_steps: 90}
  boa-10-0: {<<: *study, label: BOA 10/0, crossover: boa, local_sample: 10, mcmc_steps: 0}
  boa-10-18: {<<: *study, label: BOA 10/18, crossover: boa, local_sample: 10, mcmc_steps: 18}
  boa-50-0: {<<: *study, label: BOA 50/0, crossover: boa, local_sample: 50, mcmc_steps: 0}
  boa-50-18: {<<: *study, label: BOA 50/18, crossover: boa, local_sample: 50, mcmc_steps: 18}

  # The gESMC study, with the slides' own search
  gesmc-slides: {label: gESMC, type: gesmc, search: slides}
  gesmc-no-stop: {label: gESMC without the stop, type: gesmc, search: slides, zero_error_stop: false}
  c45: {label: C4.5, type: c45}
  svm: {label: Linear SVMs, type: svm}

  # What its slides propose, on the default search
  gesmc: {label: gESMC by t-test, type: gesmc}
  gesmc-merge3: {label: gESMC merging three, type: gesmc, max_merge: 3}
  gesmc-annealed: {label: gESMC with annealing, type: gesmc, annealing_steps: 40}
  gesmc-overlap: {label: gESMC with overlap, type: gesmc, overlap: true}
  linkage: {label: Interaction search, type: linkage}

  # Guided XCS. `blocks: true` hands over the problem's true blocks, to leave out discovery.
  guided: {<<: *study, label: Guided XCS, crossover: guided}
  given-blocks: {<<: *study, label: Given blocks, crossover: guided, blocks: true}
  given-no-covering:
    {<<: *study, label: Given blocks (plain covering), crossover: guided, blocks: true, blockwise: [[crossover, mutation]]}
  given-no-mutation:
    {<<: *study, label: Given blocks (plain mutation), crossover: guided, blocks: true, blockwise: [[covering, crossover]]}
  guided-100k: {<<: *study, label: Guided XCS (N = 100k), crossover: guided, population_size: 100000}
  informed-100k: {<<: *study, label: Informed (N = 100k), population_size: 100000, crossover: informed}
  default-guided: {label: Guided XCS (defaults), type: xcs, crossover: guided}
  default-uniform: {label: Uniform crossover (defaults), type: xcs, crossover: uniform}

  # Mazes and conjectures. Within a conjecture, only the crossover differs.
  agent: {label: XCS, type: xcs, crossover: uniform}
  real-uniform: {label: Uniform crossover, type: xcs, crossover: uniform, mutation_rate: 0.02}
  real-ecga: {label: ECGA 10, type: xcs, crossover: ecga, mutation_rate: 0.02}
  real-boa: {label: BOA 10/0, type: xcs, crossover: boa, mutation_rate: 0.02}
  maze-uniform: {label: Uniform crossover, type: xcs, crossover: uniform, mutation_rate: 0.01}
  maze-ecga: {label: ECGA 10, type: xcs, crossover: ecga, mutation_rate: 0.01}
  maze-boa: {label: BOA 10/0, type: xcs, crossover: boa, mutation_rate: 0.01}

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
    solved_by: accuracy
    final_measures: [n_compact_rules_]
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
  xcs-more-runs:  # claims about speed need 30 runs
    <<: *figure
    learners:
      [mutation-only, uniform, informed, informed-niche, informed-mu0.001, ecga-10, ecga-50,
       ecga-10-mu0.001, ecga-50-mu0.001, boa-0-0, boa-0-18, boa-10-0, boa-10-18, boa-50-0, boa-50-18]
    first_run: 10
    runs: 20
    stop_when_solved: true
    final_measures: []

  method-diagram: {protocol: exhibit, part: gesmc-study}
  schema-mapping: {protocol: exhibit, part: gesmc-study}
  problem-diagram: {protocol: exhibit, part: gesmc-study}
  blocks-2bit: &slides
    protocol: cross-validation
    part: gesmc-study
    problems: [HPosDec-2, HPosCount-2, HParDec-2, HParCount-2]
    learners: [gesmc-slides, c45, svm]
    folds: 10
    runs: 5
  blocks-3bit:
    <<: *slides
    problems: [HPosDec-3, HPosCount-3, HParDec-3, HParCount-3]
  # More repeats where they vary most. The first five are those above.
  c45-repeats: &trees
    <<: *slides
    problems: [HParDec-2, HParCount-2, HParDec-3, HParCount-3]
    learners: [c45]
    runs: 15
  gesmc-repeats: {<<: *slides, problems: [HParDec-3], learners: [gesmc-slides], runs: 10}
  c45-quarter: {<<: *trees, rows: 8192, distinct: true, runs: 5}  # a sensitivity check
  no-guidance: {protocol: exhibit, part: gesmc-study}
  mux6-groups:
    <<: *slides
    problems: [mux6-padded]
    learners: [gesmc-slides, gesmc-no-stop, gesmc-overlap]

  gesmc-proposals:
    protocol: cross-validation
    part: extensions
    problems: [HParDec-3, HParCount-3, mux6-padded]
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
  # config/cluster.yaml adds informed crossover, ECGA and BOA to these two.
  guided-other-problems: {<<: *race, problems: [parity3-count3, mixed-mux6], learners: [guided]}
  guided-4-parity:
    {<<: *race, problems: [parity4-mux6], learners: [guided-100k], runs: 3, steps: 1200000}
  guided-multiplexers:
    <<: *race
    problems: [mux20, mux37]
    learners: [default-guided, default-uniform]
    test_every: 2000
  guided-70-bits: {<<: *race, problems: [mux70], learners: [default-guided]}

  mazes:
    protocol: multi-step
    part: extensions
    title: Multi-step XCS in the usual mazes
    problems: [woods1, woods14, maze4, maze5, maze6, padded-maze6]
    learners: [agent]
    runs: 10
    episodes: 20000
    test_every: 500
    stop_when_solved: true
  conjecture-real:
    protocol: learning-curve
    part: extensions
    problems: [real-parity2-mux3, real-parity2-mux6]
    learners: [real-uniform, real-ecga, real-boa]
    runs: 6
    steps: 120000
    stop_when_solved: true
  conjecture-maze:
    protocol: multi-step
    part: extensions
    problems: [hidden-woods1]
    learners: [maze-uniform, maze-ecga, maze-boa]
    runs: 6
    episodes: 10000
    test_every: 1000
    stop_when_solved: true
