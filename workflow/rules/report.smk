from linkagelab.pipeline.cache.publish import outdated

DRAWN = RESULTS / "reports" / plan.report_key
publication = plan.publication(str(DRAWN))
RECEIPT = RESULTS / "published" / plan.report_key

# An edit or a checkout can put other numbers in the reports' folder, under newer times.
if workflow.is_main_process and outdated(DRAWN, REPORTS):
    RECEIPT.unlink(missing_ok=True)


rule report:
    input:
        plan.report.inputs,
        published=ancient(PUBLISHED),
    output:
        report(
            directory(DRAWN),
            patterns=["{name}.html", "{name}.csv", "figures/{name}.png", "tables/{name}.csv"],
            category="Results",
        ),
    log:
        RESULTS / f"logs/report/{plan.report_key}.log",
    benchmark:
        RESULTS / f"benchmarks/report/{plan.report_key}.tsv"
    resources:
        **needs(lambda _: plan.report),
    params:
        **parameters(lambda _: plan.report),
    message:
        "report: drawing figures and tables"
    shell:
        PERFORM


rule publish:
    input:
        rules.report.output,
    output:
        RECEIPT,
    log:
        RESULTS / f"logs/publish/{plan.report_key}.log",
    localrule: True
    params:
        **parameters(lambda _: publication),
    message:
        "publish: {params.label}/index.html"
    shell:
        PERFORM
