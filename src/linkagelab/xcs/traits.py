"""What XCS tells the pipeline and the report about itself."""

from collections.abc import Mapping
from typing import Any, ClassVar

from linkagelab.traits import Traits, Workload

BYTES_A_RULE = 3_000  # at the peak, which is compacting the rules for the report
STEP_SECONDS = 3e-6  # with 20,000 rules on 20 bits
USUAL_STEPS = 200_000  # of a fit on a table


class XCSTraits(Traits):
    lists: ClassVar[Mapping[str, int]] = {"blocks": 2, "blockwise": 1}
    incremental = True

    def completed(self) -> dict[str, Any]:
        settings = dict(self.settings)
        if self.variant == "informed":
            settings.setdefault("blocks", True)
        return settings

    @property
    def code(self) -> tuple[str, ...]:
        guided = self.settings.get("crossover", "guided") == "guided"
        searches = guided and self.settings.get("blocks") is None
        operators = (self.settings.get(role) for role in ("crossover", "mutation", "selection"))
        own = [
            name.partition(":")[0] for name in operators if isinstance(name, str) and ":" in name
        ]
        return (*(["linkagelab.interactions.blocks"] if searches else []), *own)

    def seconds(self, work: Workload) -> float:
        step = STEP_SECONDS * max(self._rules / 20_000, 0.3) * max(work.columns / 20, 1)
        step *= 1 + self.number("mcmc_steps", 0) / 50
        return step * (work.steps or self.number("steps", USUAL_STEPS))

    def megabytes(self, work: Workload) -> float:
        return self._rules * (BYTES_A_RULE + 20 * work.columns) / 1e6

    @property
    def title(self) -> str | None:
        """As the XCS study names its learners: by local rules, and for BOA by MCMC steps too."""
        local, flips = self.number("local_sample", 10), self.number("mcmc_steps", 0)
        return {"ecga": f"ECGA {local}", "boa": f"BOA {local}/{flips}"}.get(str(self.variant))

    @property
    def variant(self) -> str | None:
        return self.settings.get("crossover")

    @property
    def ingredients(self) -> dict[str, Any]:
        if self.variant != "guided":
            return {}
        rest = dict(self.settings)
        operators = rest.pop("blockwise", ("covering", "crossover", "mutation"))
        given = {"being told the true blocks": True} if rest.pop("blocks", None) else {}
        return {"the rest": rest} | given | {f"block-wise {name}": True for name in operators}

    @property
    def _rules(self) -> float:
        return self.number("population_size", 20_000)
