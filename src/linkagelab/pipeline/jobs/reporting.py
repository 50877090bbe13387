"""The last two jobs of the DAG: drawing the report, and publishing it."""

from typing import Any

from linkagelab.pipeline.cache import provenance
from linkagelab.pipeline.cache.fingerprints import Needs, key_of
from linkagelab.pipeline.jobs import costs
from linkagelab.pipeline.jobs.plan import Plan
from linkagelab.pipeline.jobs.tasks import Job, Task


class Reporting:
    """`needs` names the module that draws, and the files that it and the workflow are made of."""

    def __init__(self, plan: Plan, needs: Needs) -> None:
        self.plan = plan
        self.task = Task(needs, {"provenance": provenance.record(plan.config)})
        self.key = key_of(self.task.key, list(plan.summaries))
        self.folder = plan.root / "reports" / self.key
        self.ledger = plan.root / "published" / f"{key_of(str(plan.config.reports_dir))}.json"

    def drawing(self, published: str, graph: dict[str, Any]) -> Job:
        """The key covers the files behind both arguments, wherever they lie."""
        summaries = self.plan.summary_files
        checkpoints = sum(
            runs.count * runs.training.experiment.tests for runs in self.plan.runs.values()
        )
        text = self.task.text(
            summaries=summaries,
            published=published,
            provenance=self.task.arguments["provenance"] | graph,
        )
        return Job("the report", text, cost=costs.report_cost(checkpoints, len(summaries)))

    def publication(self) -> Job:
        destination = str(self.plan.config.reports_dir)
        arguments = {
            "source": str(self.folder),
            "destination": destination,
            "ledger": str(self.ledger),
            "resting": self.plan.config.resting,
        }
        task = Task(Needs(("linkagelab.pipeline.cache.publish",)), arguments)
        return Job(destination, task.text())
