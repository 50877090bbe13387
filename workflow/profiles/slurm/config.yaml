# snakemake --profile workflow/profiles/slurm; see docs/cluster.md
executor: slurm
jobs: 200
retries: 2  # each with twice the memory and time
keep-going: true
show-failed-logs: true
latency-wait: 60

# Short jobs go to the queue in groups, which run on at most this many cores.
cores: 2
group-components:
  datasets: 20
  short: 10

# squeue works with and without accounting; sacct, the plugin's default, only with it.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10

default-resources:
  mem_mb: 500
  runtime: 5
  # slurm_account: my-project
  # slurm_partition: short
