# Snakemake trusts any file that exists, so what has gone bad is removed before it looks.
from linkagelab.pipeline.cache.checksums import remove_damaged
from linkagelab.pipeline.cache.publish import outdated

damaged = []
if workflow.is_main_process:
    stored = [
        *expand(rules.dataset.output, key=plan.datasets),
        *(path for scan in plan.scans.values() for path in scan.needed_parts),
        *{path: None for job in plan.summaries.values() for path in job.inputs},
        *rules.report.input,
        reporting.folder,
        reporting.ledger,
    ]
    for result, file in remove_damaged(stored):
        logger.warning(f"{file} is damaged, and will be rebuilt.")
        damaged.append(RECEIPT if result == reporting.ledger else result)

    # An edit or a checkout can put other numbers in the reports' folder, under newer times.
    if RECEIPT in damaged or outdated(reporting.folder, REPORTS):
        RECEIPT.unlink(missing_ok=True)
