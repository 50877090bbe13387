def summary_job(wildcards):
    return plan.summaries[wildcards.summary]


rule aggregate:
    """Gather one experiment's runs from their batches."""
    input:
        lambda wildcards: summary_job(wildcards).inputs,
    output:
        summary=RESULTS / "summaries/{summary}.json",
        timings=RESULTS / "timings/{summary}.json",
    log:
        RESULTS / "logs/aggregate/{summary}.log",
    benchmark:
        RESULTS / "benchmarks/aggregate/{summary}.tsv"
    localrule: True
    resources:
        **needs(summary_job),
    params:
        **parameters(summary_job),
    message:
        "aggregate: {params.label}"
    shell:
        call("linkagelab.pipeline.jobs.gather")
