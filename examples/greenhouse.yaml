# snakemake --cores 8 --configfile examples/greenhouse.yaml
reports_dir: results/greenhouse-report

problems:
  greenhouse: {file: examples/greenhouse.csv, target: outcome}
  simulated: {function: "examples.greenhouse:trial", noise: [0.0, 0.2]}

learners:
  logistic: {type: sklearn.linear_model.LogisticRegression, max_iter: 1000}
  cart: {type: sklearn.tree.DecisionTreeClassifier, max_depth: [2, 4]}

experiments:
  greenhouse:
    protocol: cross-validation
    problems: [greenhouse]
    learners: [linkage, c45, logistic, cart]
    folds: 10
  sample-size:
    protocol: learning-curve
    problems: [simulated]
    learners: [c45]
    runs: 3
    steps: 500

run: [greenhouse, sample-size]
