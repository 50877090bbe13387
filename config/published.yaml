# What the two studies print and state. It is read only to compare: no learner sees it.
# docs/reproduction.md explains the format and the rules.

# A claim is judged on runs with these settings, whatever the config calls them.
protocols:
  learning-curve: {steps: 1500000, test_size: 2000, solved_at: 0.99}
  cross-validation: {folds: 10, rows: null}

problems:
  mux6: {high: multiplexer, blocks: 6}
  hidden-parity4: {high: parity, blocks: 4, irrelevant: 1}
  tight-parity3-mux6: {low: parity, block_size: 3, high: multiplexer, blocks: 6}
  parity3-mux6: {low: parity, block_size: 3, high: multiplexer, blocks: 6, coding: loose}
  HPosDec-2: {low: position, block_size: 2, high: decoder, blocks: 3, irrelevant: 9}
  HPosCount-2: {low: position, block_size: 2, high: count-ones, blocks: 3, irrelevant: 9}
  HParDec-2: {low: parity, block_size: 2, high: decoder, blocks: 3, irrelevant: 9}
  HParCount-2: {low: parity, block_size: 2, high: count-ones, blocks: 3, irrelevant: 9}
  HPosDec-3: {low: position, block_size: 3, high: decoder, blocks: 2, irrelevant: 9}
  HPosCount-3: {low: position, block_size: 3, high: count-ones, blocks: 2, irrelevant: 9}
  HParDec-3: {low: parity, block_size: 3, high: decoder, blocks: 2, irrelevant: 9}
  HParCount-3: {low: parity, block_size: 3, high: count-ones, blocks: 2, irrelevant: 9}
  mux6-padded: {high: multiplexer, blocks: 6, irrelevant: 5}

learners:
  mutation-only: &xcs
    type: xcs
    crossover: none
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
  uniform: {<<: *xcs, crossover: uniform}
  one-point: {<<: *xcs, crossover: one-point}
  two-point: {<<: *xcs, crossover: two-point}
  informed: &informed {<<: *xcs, crossover: informed, blocks: true}
  informed-niche: {<<: *informed, mutation: niche}
  informed-mu0.001: {<<: *informed, mutation_rate: 0.001}
  ecga-10: &ecga {<<: *xcs, crossover: ecga, local_sample: 10, mcmc_steps: 0}
  ecga-50: {<<: *ecga, local_sample: 50}
  ecga-10-mu0.001: {<<: *ecga, mutation_rate: 0.001}
  ecga-50-mu0.001: {<<: *ecga, local_sample: 50, mutation_rate: 0.001}
  boa-0-0: &boa {<<: *xcs, crossover: boa, local_sample: 0, mcmc_steps: 0}
  boa-0-18: {<<: *boa, mcmc_steps: 18}
  boa-0-90: {<<: *boa, mcmc_steps: 90}
  boa-10-0: {<<: *boa, local_sample: 10}
  boa-10-18: {<<: *boa, local_sample: 10, mcmc_steps: 18}
  boa-50-0: {<<: *boa, local_sample: 50}
  boa-50-18: {<<: *boa, local_sample: 50, mcmc_steps: 18}
  gesmc: &gesmc {type: gesmc, search: slides}
  gesmc-no-stop: {<<: *gesmc, zero_error_stop: false}
  c45: {type: c45}
  svm: {type: svm}

# How claims name problems and learners.
labels:
  mutation-only: mutation alone
  uniform: uniform crossover
  one-point: one-point crossover
  two-point: two-point crossover
  informed: informed crossover
  ecga-10: ECGA 10
  ecga-50: ECGA 50
  boa-0-18: BOA 0/18
  boa-0-90: BOA 0/90
  boa-10-0: BOA 10/0
  boa-10-18: BOA 10/18
  boa-50-0: BOA 50/0
  boa-50-18: BOA 50/18
  gesmc: gESMC
  c45: C4.5
  svm: the linear SVMs
  mux6: 6-multiplexer
  hidden-parity4: Hidden 4-parity
  tight-parity3-mux6: 3-parity/6-multiplexer
  HPosDec-2: 2-bit HPosDec
  HPosCount-2: 2-bit HPosCount
  HParDec-2: 2-bit HParDec
  HParCount-2: 2-bit HParCount
  HPosDec-3: 3-bit HPosDec
  HPosCount-3: 3-bit HPosCount
  HParDec-3: 3-bit HParDec
  HParCount-3: 3-bit HParCount

# The choices that bear on verdicts. `fitted`: made because it reproduces a published result, which
# is then no independent evidence for it.
readings:
  xcs-study:
    - reading: Mutation is free, so a symbol becomes either other symbol.
      reason: Under niche mutation, ECGA and mutation alone fall far behind what the study reports.
      fitted: true
    - reading: A rule's error is updated before its prediction.
      reason: Otherwise useless rules pass the filter through which the models see the population.
      fitted: true
    - reading: A filtered rule counts as often as its numerosity.
      reason: With each rule once, the models do not find the blocks.
      fitted: true
    - reading: With global probabilities, the model decides only which attributes are specified.
      reason: With sampled values, some runs of BOA 0/18 stall.
      fitted: true
    - reading: The sampled class bit sets an offspring's action.
      reason: Keeping the parent's action slows BOA 0/18.
      fitted: true
    - reading: ECGA starts with an attribute's two bits apart, and BOA merges leaves last.
      reason: Tied bits hide the blocks, and earlier merges stall some runs.
      fitted: true
    - reading: A run lasts 1.5M steps, and is solved at 99% of 2,000 test inputs.
      reason: The study gives no threshold, and its text no length.
      fitted: false
  gesmc-study:
    - reading: Inputs have 15 bits, and the data are all 32,768 rows.
      reason: The slides name no sample size. All rows give the printed groups and position trees.
      fitted: true
    - reading: Position is the place of a block's left-most 1, and count-ones counts the values of 1.
      reason: These definitions give the printed formulas, tree sizes and machine counts.
      fitted: true
    - reading: >-
        gESMC takes any merge that misclassifies fewer rows of a fresh hold-out, and failing that
        one that lowers the squared error significantly.
      reason: >-
        The first gives the chance merges on 3-bit HParDec, but alone it fails on 2-bit HParCount.
        Of five readings tried, on seeds other than the report's, this came nearest to all eight
        printed errors.
      fitted: true
    - reading: gESMC stops at zero error, but not on the 6-multiplexer, which has five irrelevant bits.
      reason: Each of the printed sets of groups needs its own setting.
      fitted: true
    - reading: gESMC's formula leaves out the attributes that its fit does not need.
      reason: The printed formulas hold only relevant attributes.
      fitted: true
    - reading: C4.5 and the SVMs have Weka's default settings.
      reason: The slides name no settings.
      fitted: false

claims:
  xcs-study:  # Butz, Pelikan, Llorà and Goldberg (2005)
    - id: table-1-multiplexer-{n}
      source: XCS study, Table 1
      experiment: table-1
      claim: "6-multiplexer: rule {condition}, action {action}"
      rule: exact.estimates
      shared: {problem: mux6, action: 1}
      cases:
        - {condition: "######", prediction: 500.0, error: 500.0}
        - {condition: "1#####", prediction: 500.0, error: 500.0}
        - condition: "0####"
          prediction: 500.0
          error: 500.0
          corrected: {condition: "0#####"}
          note: "The condition lacks one #."
        - {condition: "##1###", prediction: 625.0, error: 468.8}
        - {condition: "##0###", prediction: 375.0, error: 468.8}
        - {condition: "##11##", prediction: 750.0, error: 375.0}
        - {condition: "##00##", prediction: 250.0, error: 375.0}
        - {condition: "0#1###", prediction: 750.0, error: 375.0}
        - {condition: "0#0###", prediction: 250.0, error: 375.0}
        - {condition: "0#11##", prediction: 1000.0, error: 0.0}
        - {condition: "001###", prediction: 1000.0, error: 0.0}
        - {condition: "10##1#", prediction: 1000.0, error: 0.0}
        - {condition: "000###", prediction: 0.0, error: 0.0}
        - {condition: "01#0##", prediction: 0.0, error: 0.0}
    - id: table-1-parity-{n}
      source: XCS study, Table 1
      experiment: table-1
      claim: "Hidden 4-parity: rule {condition}, action {action}"
      rule: exact.estimates
      shared: {problem: hidden-parity4, action: 1}
      cases:
        - {condition: "#####", prediction: 500.0, error: 500.0}
        - {condition: "1####", prediction: 500.0, error: 500.0}
        - {condition: "0####", prediction: 500.0, error: 500.0}
        - {condition: "11###", prediction: 500.0, error: 500.0}
        - {condition: "1##1#", prediction: 500.0, error: 500.0}
        - {condition: "00###", prediction: 500.0, error: 500.0}
        - {condition: "111##", prediction: 500.0, error: 500.0}
        - {condition: "000##", prediction: 500.0, error: 500.0}
        - {condition: "101##", prediction: 500.0, error: 500.0}
        - {condition: "1110#", prediction: 1000.0, error: 0.0}
        - {condition: "0100#", prediction: 1000.0, error: 0.0}
        - {condition: "0000#", prediction: 0.0, error: 0.0}
        - {condition: "1010#", prediction: 0.0, error: 0.0}
        - {condition: "1111#", prediction: 0.0, error: 0.0}
    - id: multiplexer-guidance
      source: XCS study, section 3
      experiment: table-1
      claim: At first only the multiplexer's value bits make a rule more accurate
      rule: exact.first_guidance
      cases: [{problem: mux6, attributes: [2, 3, 4, 5]}]
    - id: parity-needle
      source: XCS study, section 3
      experiment: table-1
      claim: On hidden parity a rule gains nothing until every relevant bit is specified
      rule: exact.needle
      cases: [{problem: hidden-parity4, specified: 4}]

    - id: table-2-{n}
      source: XCS study, Table 2
      experiment: table-2
      claim: "3-parity/6-multiplexer: rule {condition}, action {action}"
      rule: exact.estimates
      shared: {problem: tight-parity3-mux6, action: 1}
      cases:
        - {condition: "### ### ### ### ### ###", prediction: 500.0, error: 500.0}
        - {condition: "111 ### ### ### ### ###", prediction: 500.0, error: 500.0}
        - {condition: "#1# ### #11 #1# #11 ###", prediction: 500.0, error: 500.0}
        - {condition: "### ### 111 ### ### ###", prediction: 625.0, error: 468.8}
        - {condition: "### #1# ### 100 ##1 ###", prediction: 625.0, error: 468.8}
        - {condition: "### 0## ### ### 000 ###", prediction: 375.0, error: 468.8}
        - {condition: "### 111 ### 010 ### ###", prediction: 750.0, error: 375.0}
        - {condition: "##1 111 ##0 100 #0# ###", prediction: 750.0, error: 375.0}
        - {condition: "101 ### 111 ### ### ###", prediction: 750.0, error: 375.0}
        - {condition: "### 000 ### ### 000 ###", prediction: 250.0, error: 375.0}
        - {condition: "101 111 ### 100 ### ###", prediction: 1000.0, error: 0.0}
        - {condition: "101 000 111 ### ### ###", prediction: 1000.0, error: 0.0}

    - id: figure-1-{learner}
      source: XCS study, Figure 1
      experiment: figure-1
      claim: Learning is disrupted by {learner}
      rule: curves.disrupted
      cases: [{learner: uniform}, {learner: one-point}, {learner: two-point}]
    - id: figure-1-mutation-solves
      source: XCS study, Figure 1
      experiment: figure-1
      claim: Mutation alone can solve the problem
      rule: curves.solves
      cases: [{learner: mutation-only}]
    - id: figure-1-mutation-delayed
      source: XCS study, Figure 1
      experiment: figure-1
      claim: Mutation alone is strongly delayed
      rule: curves.delayed
      cases: [{learner: mutation-only}]
    - id: figure-1-informed
      source: XCS study, Figure 1
      experiment: figure-1
      claim: Informed crossover solves the problem reliably
      rule: curves.reliable
      cases: [{learner: informed}]

    - id: table-3-{n}
      source: XCS study, Table 3
      experiment: table-3
      claim: "6-multiplexer: rule {condition}, action {action}"
      rule: exact.estimates
      shared: {problem: mux6}
      cases:
        - {condition: "##11##", action: 1, prediction: 750.0, error: 375.0}
        - {condition: "##00##", action: 1, prediction: 250.0, error: 375.0}
        - {condition: "0#1###", action: 0, prediction: 250.0, error: 375.0}
        - {condition: "0#0###", action: 0, prediction: 750.0, error: 375.0}
        - {condition: "0#11##", action: 1, prediction: 1000.0, error: 0.0}
        - condition: "0#11##"
          action: 0
          prediction: 1000.0
          error: 0.0
          corrected: {prediction: 0.0}
          note: The rule always names the wrong class, so its prediction is 0.
        - {condition: "001###", action: 1, prediction: 1000.0, error: 0.0}
        - {condition: "10##0#", action: 0, prediction: 1000.0, error: 0.0}
        - {condition: "000###", action: 1, prediction: 0.0, error: 0.0}
        - {condition: "01#1##", action: 0, prediction: 0.0, error: 0.0}
    - id: table-3-encoding-{n}
      source: XCS study, Table 3
      experiment: table-3
      claim: Encoding of rule {condition}, action {action}
      rule: exact.encoding
      shared: {problem: mux6}
      cases:
        - {condition: "##11##", action: 1, code: 10 11 01 01 11 10 1}
        - {condition: "##00##", action: 1, code: 11 11 00 00 10 11 0}
        - condition: "0#1###"
          action: 0
          code: 00 01 11 11 11 10 1
          corrected: {code: 00 11 01 11 11 10 1}
          note: The second and third attributes are swapped.
        - condition: "0#0###"
          action: 0
          code: 00 00 10 11 10 10 0
          corrected: {code: 00 10 00 11 10 10 0}
          note: The second and third attributes are swapped.
        - {condition: "0#11##", action: 1, code: 00 11 01 01 11 10 1}
        - condition: "0#11##"
          action: 0
          code: 00 11 01 01 11 11 0
          corrected: {code: 00 11 01 01 11 11 1}
          note: A prediction of 0 flips the class bit.
        - {condition: "001###", action: 1, code: 00 00 01 10 10 10 1}
        - {condition: "10##0#", action: 0, code: 01 00 11 11 00 10 0}
        - {condition: "000###", action: 1, code: 00 00 00 11 10 10 0}
        - {condition: "01#1##", action: 0, code: 00 01 11 01 11 11 1}

    - id: figure-3-{learner}
      source: XCS study, Figure 3
      experiment: figure-3
      claim: "{learner} is only slightly worse than informed crossover"
      rule: curves.similar
      cases:
        - {learner: ecga-10}
        - learner: ecga-50
          note: &stalls With 50 local rules, runs are slower than with 10, and some stall unsolved.
    - id: figure-3-{learner}-against-{rival}
      source: XCS study, Figure 3
      experiment: figure-3
      claim: "{learner} clearly outperforms {rival}"
      rule: curves.clearly_ahead
      cases:
        - {learner: ecga-10, rival: mutation-only}
        - {learner: ecga-10, rival: uniform}
        - {learner: ecga-50, rival: mutation-only, note: *stalls}
        - {learner: ecga-50, rival: uniform}
    - id: figure-3-{learner}-mutation-rate
      source: XCS study, Figure 3
      experiment: figure-3
      claim: "{learner} depends less on the mutation rate (0.01 to 0.001)"
      rule: curves.rate_independent
      cases: &both-ecga [{learner: ecga-10}, {learner: ecga-50}]
    - id: blocks-{learner}
      source: XCS study, section 6
      experiment: figure-3
      claim: "{learner} identifies the building blocks"
      rule: curves.finds_blocks
      cases: *both-ecga
    - id: generality-{learner}
      source: XCS study, section 6
      experiment: figure-3
      claim: "{learner} ends with a solution as general as informed crossover's"
      rule: curves.equally_general
      cases: *both-ecga

    - id: figure-4-{learner}
      source: XCS study, Figure 4
      experiment: figure-4
      claim: "{learner} slightly outperforms informed crossover"
      rule: curves.outperforms
      cases: [{learner: boa-0-18}]
    - id: figure-4-{learner}
      source: XCS study, Figure 4
      experiment: figure-4
      claim: "{learner} is disrupted by too many updates with global probabilities"
      rule: curves.disrupted
      cases: [{learner: boa-0-90}]
    - id: figure-4-{learner}
      source: XCS study, Figure 4
      experiment: figure-4
      claim: "{learner} is nearly as good as informed crossover"
      rule: curves.similar
      cases: [{learner: boa-10-0}, {learner: boa-10-18}, {learner: boa-50-0}, {learner: boa-50-18}]
    - id: blocks-{learner}
      source: XCS study, section 6
      experiment: figure-4
      claim: "{learner} identifies the building blocks"
      rule: curves.finds_blocks
      cases: &working-boa
        - {learner: boa-0-18}
        - {learner: boa-10-0}
        - {learner: boa-10-18}
        - {learner: boa-50-0}
        - {learner: boa-50-18}
    - id: generality-{learner}
      source: XCS study, section 6
      experiment: figure-4
      claim: "{learner} ends with a solution as general as informed crossover's"
      rule: curves.equally_general
      cases: *working-boa

    - id: mutation-type
      source: XCS study, section 3
      experiment: xcs-remarks
      claim: Informed crossover hardly depends on the type of mutation
      rule: curves.similar
      cases: [{learner: informed-niche}]
    - id: global-sampling
      source: XCS study, section 4.4
      experiment: xcs-remarks
      claim: Exploration suffers when offspring are drawn from global probabilities alone
      rule: curves.delayed
      cases: [{learner: boa-0-0}]

  gesmc-study:  # Orriols-Puig, Sastry, Goldberg and Bernadó-Mansilla (2007)
    - id: schema-mapping-{example}
      source: gESMC slides, method
      experiment: schema-mapping
      claim: The schemata that example {example} matches
      rule: exact.mapping
      shared: {groups: [[0, 2], [1]]}
      cases:
        - {example: "010", vector: 1 0 0 0 0 1}
        - {example: "100", vector: 0 0 1 0 1 0}
        - {example: "111", vector: 0 0 0 1 0 1}

    - id: machines-{problem}
      source: gESMC slides, 2-bit blocks
      experiment: problem-diagram
      claim: Support vector machines on {problem}
      rule: exact.machines
      cases:
        - {problem: HPosDec-2, count: 351}
        - {problem: HPosCount-2, count: 6}
        - problem: HParDec-2
          count: 6
          corrected: {count: 28}
          note: &swapped The counts of HParDec and HParCount are swapped.
        - {problem: HParCount-2, count: 28, corrected: {count: 6}, note: *swapped}
    - id: input-length
      source: gESMC slides, 2-bit blocks
      experiment: problem-diagram
      claim: Length of the input
      rule: exact.input_length
      cases:
        - bits: 17
          last_attribute: 14
          weights: 16
          corrected: {bits: 15}
          note: The slides' own groups end at x14, and their machines have 16 weights.

    - id: error-{problem}-{learner}
      source: gESMC slides, 2-bit blocks
      experiment: blocks-2bit
      claim: Error of {learner} on {problem} (%)
      rule: slides.error
      cases:
        - {problem: HPosDec-2, learner: gesmc, mean: 0.00, std: 0.00}
        - {problem: HPosDec-2, learner: c45, mean: 0.00, std: 0.00}
        - {problem: HPosDec-2, learner: svm, mean: 0.00, std: 0.00}
        - {problem: HPosCount-2, learner: gesmc, mean: 0.00, std: 0.00}
        - {problem: HPosCount-2, learner: c45, mean: 0.00, std: 0.00}
        - {problem: HPosCount-2, learner: svm, mean: 21.89, std: 0.13}
        - {problem: HParDec-2, learner: gesmc, mean: 0.00, std: 0.00}
        - problem: HParDec-2
          learner: c45
          mean: 3.32
          std: 2.90
          note: &weka >-
            Our trees equal those of Weka's J48, which on all rows makes fewer errors than printed.
            The slides do not say whether they sampled.
        - problem: HParDec-2
          learner: svm
          mean: 89.11
          std: 0.94
          note: &stalled >-
            On parity Weka's SMO stops far from the optimum, with small weights that classify at
            chance. Our machines reach the optimum, which fits each fold's chance imbalances.
        - {problem: HParCount-2, learner: gesmc, mean: 0.00, std: 0.00}
        - {problem: HParCount-2, learner: c45, mean: 5.15, std: 4.43, note: *weka}
        - {problem: HParCount-2, learner: svm, mean: 62.72, std: 0.27, note: *stalled}
    - id: groups-{problem}
      source: gESMC slides, 2-bit blocks
      experiment: blocks-2bit
      claim: Linked attributes of {problem}
      rule: slides.groups
      shared: {learner: gesmc}
      cases:
        - {problem: HPosDec-2, linked: [[0, 1], [2, 3]]}
        - problem: HPosCount-2
          linked: [[0, 1], [2, 3]]
          symmetric: [[[0, 1], [4, 5]], [[2, 3], [4, 5]]]  # count-ones treats its blocks alike
        - {problem: HParDec-2, linked: [[0, 1], [2, 3], [4, 5]]}
        - {problem: HParCount-2, linked: [[0, 1], [2, 3], [4, 5]]}
    - id: formula-{problem}
      source: gESMC slides, 2-bit blocks
      experiment: blocks-2bit
      claim: Surrogate of {problem}
      rule: slides.formula
      cases:
        - problem: HPosDec-2
          printed: 16.75 + 9(1 - ~x0 x1) - 6 ~x2 ~x3 - 3 ~x2 x3 - 1.5 x4 + 0.5 x5
          corrected:
            printed: 16.75 + 9(1 - 2 ~x0 ~x1 - ~x0 x1) - 6 ~x2 ~x3 - 3 ~x2 x3 - 1.5 ~x4 + 0.5 x5
          note: The first bracket lacks the term - 2 ~x0 ~x1, and x4 lacks its negation.
        - problem: HPosCount-2
          printed: 0.75 + ~x0 x1 + (1 - ~x2 x3) + 0.5 ~x4 + 0.5 x5
          corrected: {printed: 0.75 + ~x0 x1 - (1 - ~x2 x3) + 0.5 ~x4 + 0.5 x5}
          note: The bracket should be subtracted.
        - problem: HParDec-2
          printed: 2 + 4(~x0 x1 + x0 ~x1) - 2(~x2 ~x3 + x2 x3) - (~x4 x5 + x4 ~x5)
          corrected: {printed: 2 + 4(~x0 x1 + x0 ~x1) - 2(~x2 ~x3 + x2 x3) + (~x4 x5 + x4 ~x5)}
          note: The last bracket should be added.
        - problem: HParCount-2
          printed: ~x0 x1 + x0 ~x1 + ~x2 x3 + x2 ~x3 + ~x4 x5 + x4 ~x5
    - id: attributes-{problem}-{learner}
      source: gESMC slides, 2-bit blocks
      experiment: blocks-2bit
      claim: Attributes that {learner} uses on {problem}
      rule: slides.attributes
      shared: {irrelevant: false}
      cases:
        - {problem: HPosDec-2, learner: gesmc}
        - {problem: HPosCount-2, learner: gesmc}
        - {problem: HParDec-2, learner: gesmc}
        - {problem: HParCount-2, learner: gesmc}
        - {problem: HPosDec-2, learner: c45}
        - {problem: HPosCount-2, learner: c45}
        - {problem: HParDec-2, learner: c45, irrelevant: true}
        - {problem: HParCount-2, learner: c45, irrelevant: true}
    - id: "{of}-{problem}"
      source: gESMC slides, 2-bit blocks
      experiment: blocks-2bit
      claim: Tree {of} on {problem}
      rule: slides.size
      shared: {learner: c45}
      cases:
        - {problem: HPosDec-2, of: nodes, count: 53}
        - {problem: HPosDec-2, of: leaves, count: 27}
        - {problem: HPosCount-2, of: nodes, count: 53}
        - {problem: HPosCount-2, of: leaves, count: 27}
        - {problem: HParDec-2, of: nodes, count: 270}
        - {problem: HParDec-2, of: leaves, count: 136}
        - {problem: HParCount-2, of: nodes, count: 283}
        - {problem: HParCount-2, of: leaves, count: 142}

    - id: error-{problem}-{learner}
      source: gESMC slides, 3-bit blocks
      experiment: blocks-3bit
      claim: Error of {learner} on {problem} (%)
      rule: slides.error
      cases:
        - {problem: HPosDec-3, learner: gesmc, mean: 0.00, std: 0.00}
        - {problem: HPosDec-3, learner: c45, mean: 0.00, std: 0.00}
        - {problem: HPosDec-3, learner: svm, mean: 0.00, std: 0.00}
        - {problem: HPosCount-3, learner: gesmc, mean: 0.00, std: 0.00}
        - {problem: HPosCount-3, learner: c45, mean: 0.00, std: 0.00}
        - {problem: HPosCount-3, learner: svm, mean: 14.24, std: 1.03}
        - problem: HParDec-3
          learner: gesmc
          mean: 24.00
          std: 25.50
          caveat: &chance >-
            Only with the slides' search, a reading chosen to reproduce this. The default search
            makes no chance merges, and stays at 75%. Ten folds this uneven leave a wide tolerance.
        - {problem: HParDec-3, learner: c45, mean: 9.01, std: 5.86, note: *weka}
        - {problem: HParDec-3, learner: svm, mean: 76.91, std: 2.01, note: *stalled}
        - {problem: HParCount-3, learner: gesmc, mean: 49.99, std: 0.00}
        - {problem: HParCount-3, learner: c45, mean: 12.25, std: 6.69, note: *weka}
        - {problem: HParCount-3, learner: svm, mean: 49.94, std: 0.22, note: *stalled}
    - id: blocks-{problem}
      source: gESMC slides, 3-bit blocks
      experiment: blocks-3bit
      claim: How often gESMC's groups come to hold the blocks of {problem}
      rule: slides.blocks_found
      cases: [{problem: HParDec-3, share: 0.5, caveat: *chance}]

    - id: no-guidance-{problem}
      source: gESMC slides, discussion
      experiment: no-guidance
      claim: On {problem} a merge of two attributes gives no guidance
      rule: exact.plateau
      shared:
        models:
          - [[0], [1], [2], [3], [4], [5]]
          - [[0, 1], [2], [3], [4], [5]]
          - [[0, 1, 2], [3], [4], [5]]
      cases: [{problem: HParDec-3}, {problem: HParCount-3}]
    - id: groups-multiplexer
      source: gESMC slides, discussion
      experiment: mux6-groups
      claim: gESMC links all six bits of the 6-multiplexer
      rule: slides.groups
      cases:
        - problem: mux6-padded
          learner: gesmc-no-stop
          linked: [[0, 1, 2, 3, 4, 5]]
          caveat: Only without the stop at zero error, and with five irrelevant bits.
