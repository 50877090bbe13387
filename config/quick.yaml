# A miniature of config.yaml, with which it merges: snakemake --cores 8 --configfile config/quick.yaml
results_dir: results/quick/cache
reports_dir: results/quick/report

problems:
  greenhouse: {file: examples/greenhouse.csv, target: outcome}

experiments:
  figure-1: {learners: [uniform, informed], runs: 2, steps: 100000}
  figure-4: {learners: [informed, ecga-10, boa-10-0], runs: 2, steps: 100000}
  blocks-2bit: {problems: [HParCount-2], folds: 3, runs: 1}
  guided: {learners: [guided], runs: 2, steps: 100000}
  greenhouse: {protocol: cross-validation, problems: [greenhouse], learners: [linkage, c45], folds: 3}

run: [table-1, table-2, figure-1, table-3, figure-2, figure-4, blocks-2bit, guided, greenhouse]
