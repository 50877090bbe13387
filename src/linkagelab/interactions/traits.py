"""What the interaction search tells the pipeline and the report about itself."""

from linkagelab.traits import Traits


class LinkageTraits(Traits):
    lists = {"covariates": 1, "focus": 1}  # noqa: RUF012

    @property
    def title(self) -> str | None:
        return "Linkage model"
