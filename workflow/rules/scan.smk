from functools import cache

if workflow.is_main_process:
    for notice in filter(None, (scan.notice for scan in plan.scans.values())):
        logger.info(notice)


def part_job(wildcards):
    return plan.scans_by_hits[wildcards.key].part(int(wildcards.part), int(wildcards.parts))


@cache
def planned_confirmation(key, parts):
    return plan.scans[key].confirmation(parts)


def confirmation_job(wildcards):
    return planned_confirmation(wildcards.key, int(wildcards.parts))


rule scan:
    """Score one part of all the sets of a table's columns, and keep the best."""
    output:
        hits=RESULTS / "hits/{key}/{part}-of-{parts}.npy",
        timing=RESULTS / "timings/{key}/{part}-of-{parts}.json",
    log:
        RESULTS / "logs/scan/{key}/{part}-of-{parts}.log",
    benchmark:
        RESULTS / "benchmarks/scan/{key}/{part}-of-{parts}.tsv"
    threads: cores(part_job)
    resources:
        **needs(part_job),
    params:
        **parameters(part_job),
    message:
        "scan: {params.label}"
    shell:
        call("linkagelab.pipeline.protocols.scan")


rule confirm:
    """Merge the parts' hits, test them and fit the model."""
    input:
        lambda wildcards: ancient(confirmation_job(wildcards).inputs),
    output:
        records=RESULTS / "scans/{key}/{parts}.json",
        timings=RESULTS / "timings/{key}/{parts}.json",
    log:
        RESULTS / "logs/confirm/{key}/{parts}.log",
    benchmark:
        RESULTS / "benchmarks/confirm/{key}/{parts}.tsv"
    threads: cores(confirmation_job)
    resources:
        **needs(confirmation_job),
    params:
        **parameters(confirmation_job),
    message:
        "confirm: {params.label}"
    shell:
        call("linkagelab.pipeline.protocols.confirmation")
