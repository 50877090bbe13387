def dataset_job(wildcards):
    return plan.datasets[wildcards.key]


rule dataset:
    """Make or read a problem's table, once for all learners."""
    output:
        RESULTS / "datasets/{key}.pickle",
    log:
        RESULTS / "logs/dataset/{key}.log",
    benchmark:
        RESULTS / "benchmarks/dataset/{key}.tsv"
    group:
        "datasets"
    resources:
        **needs(dataset_job),
    params:
        **parameters(dataset_job),
    message:
        "dataset: {params.label}"
    shell:
        call("linkagelab.pipeline.protocols.prepare")
