# snakemake --cores 8 --configfile examples/clinic.yaml; see docs/tutorial.md
reports_dir: results/clinic-report

problems:
  relief: {file: examples/clinic.csv, target: relief}
  simulated: {function: "examples.clinic:trial"}

learners:
  additive: {type: linkage, max_order: 1}
  logistic: {type: linear}
  cart: {type: sklearn.tree.DecisionTreeClassifier, max_depth: [2, 4]}

experiments:
  clinic:
    protocol: cross-validation
    problems: [relief]
    learners: [linkage, additive, logistic, cart]
    folds: 10
  sample-size:
    protocol: learning-curve
    problems: [simulated]
    learners: [c45]
    runs: 3
    steps: 500

run: [clinic, sample-size]
