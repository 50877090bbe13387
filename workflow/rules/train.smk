from functools import cache

planned_batch = cache(plan.training)
SPARES_ON_A_CLUSTER = "" if workflow.is_main_process else SPARES


def training_job(wildcards):
    return planned_batch(wildcards.key, int(wildcards.first), int(wildcards.last))


rule train:
    """Run one learner on one problem, for a batch of runs."""
    input:
        lambda wildcards: ancient(training_job(wildcards).inputs),
    output:
        records=RESULTS / "runs/{key}/{first}-{last}.json",
        timings=RESULTS / "timings/{key}/{first}-{last}.json",
    log:
        RESULTS / "logs/train/{key}/{first}-{last}.log",
    benchmark:
        RESULTS / "benchmarks/train/{key}/{first}-{last}.tsv"
    group:
        lambda wildcards: "short" if training_job(wildcards).cost.short else None
    threads: cores(training_job)
    resources:
        **needs(training_job),
    params:
        **parameters(training_job),
        protocol=lambda wildcards: plan.runs[wildcards.key].protocol,
    message:
        "train: {params.label}"
    shell:
        call("linkagelab.pipeline.protocols.{params.protocol} --spares={SPARES_ON_A_CLUSTER:q}")
