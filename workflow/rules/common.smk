import os
import sys
from pathlib import Path

from linkagelab.pipeline.cache import spares
from linkagelab.pipeline.config.checks import check_entries, scanned_tables
from linkagelab.pipeline.config.loading import load_config
from linkagelab.pipeline.jobs.plan import Plan

CHECKED = Path(".snakemake/checked.json")

try:
    study = load_config(config)
    SPARES = study.results_dir / "spares"
    if workflow.is_main_process:
        spares.restore_all(SPARES)  # after a kill, and before the plan looks for stored batches
        check_entries(study, CHECKED)
    plan = Plan(study, scanned_tables(study, CHECKED))
except (ValueError, OSError, SyntaxError) as mistake:
    raise WorkflowError(str(mistake)) from None

RESULTS = study.results_dir
REPORTS = study.reports_dir


onsuccess:
    spares.restore_all(SPARES)


onerror:
    spares.restore_all(SPARES)


wildcard_constraints:
    key="[0-9a-f]{16}",
    first=r"\d+",
    last=r"\d+",
    part=r"\d+",
    parts=r"\d+",
    summary=r"[^/]+\.[0-9a-f]{16}",


def call(module):
    """The command that calls the module's `run`, with the job's outputs and settings."""
    # That count is what `n_jobs: -1` takes for all cores.
    runner = "LOKY_MAX_CPU_COUNT={threads} {sys.executable:q} -m linkagelab.pipeline.jobs.job"
    return f"{runner} {module} {{output:q}} <<< {{params.task:q}} > {{log:q}}"


def parameters(job_of):
    """A job's slice of the config, and its name for people.

    The key in an output's name already covers all that matters, and a new name must rerun nothing.
    Snakemake leaves a parameter that takes `output` out of its own comparison.
    """
    return {
        "task": lambda wildcards, output: job_of(wildcards).task,
        "label": lambda wildcards, output: job_of(wildcards).label,
    }


def cores(job_of):
    """Inside a Slurm job, Snakemake would offer all the cores of the node."""

    def threads(wildcards):
        wanted = job_of(wildcards).cost.threads
        reserved = None if workflow.is_main_process else os.environ.get("SLURM_CPUS_PER_TASK")
        return min(wanted, int(reserved or wanted))

    return threads


def needs(job_of):
    return {
        "mem_mb": lambda wildcards, attempt: job_of(wildcards).cost.mem_mb(attempt),
        "runtime": lambda wildcards, attempt: job_of(wildcards).cost.runtime(attempt),
    }
