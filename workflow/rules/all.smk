# Studies include this file from the installed package. Their Snakefiles outlive an upgrade, so
# TARGETS and REPORTS keep their names.
from snakemake.utils import min_version

min_version("9.27")


include: "common.smk"
include: "datasets.smk"
include: "train.smk"
include: "scan.smk"
include: "aggregate.smk"
include: "report.smk"
include: "repair.smk"


TARGETS = [*rules.publish.output, *rules.report.output, *plan.stored_files, *damaged]
