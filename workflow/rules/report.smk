from functools import cache

from linkagelab.pipeline.cache.fingerprints import Needs
from linkagelab.pipeline.jobs.graph import rule_graph
from linkagelab.pipeline.jobs.reporting import Reporting
from linkagelab.workflow import HOME

# A study may hold claims of its own, in place of the package's.
PUBLISHED = Path("config/published.yaml")
if not PUBLISHED.exists():
    PUBLISHED = HOME / PUBLISHED

sources = [PUBLISHED, *sorted(HOME.glob("workflow/rules/*.smk"))]
reporting = Reporting(plan, Needs(("linkagelab.report.job",), tuple(map(str, sources))))
RECEIPT = RESULTS / "published" / reporting.key


@cache
def report_job():
    graph = rule_graph(workflow.rules, last=workflow.get_rule("publish"))
    return reporting.drawing(str(PUBLISHED), graph)


rule report:
    """Judge the claims, and draw the tables, figures and pages."""
    input:
        *plan.summary_files,
    output:
        report(
            directory(reporting.folder),
            patterns=["{name}.html", "{name}.csv", "figures/{name}.png", "tables/{name}.csv"],
            category="Results",
        ),
    log:
        RESULTS / f"logs/report/{reporting.key}.log",
    benchmark:
        RESULTS / f"benchmarks/report/{reporting.key}.tsv"
    resources:
        **needs(lambda _: report_job()),
    params:
        **parameters(lambda _: report_job()),
    message:
        "report: drawing figures and tables"
    shell:
        call("linkagelab.report.job")


rule publish:
    """Copy the files of the report that differ into the folder that people read."""
    input:
        rules.report.output,
    output:
        RECEIPT,
    log:
        RESULTS / f"logs/publish/{reporting.key}.log",
    localrule: True
    params:
        **parameters(lambda _: reporting.publication()),
    message:
        "publish: {params.label}/index.html"
    shell:
        call("linkagelab.pipeline.cache.publish")
