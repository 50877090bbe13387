"""What the baselines tell the pipeline and the report about themselves."""

from linkagelab.traits import Traits


class C45Traits(Traits):
    @property
    def title(self) -> str | None:
        return "C4.5"


class SVMTraits(Traits):
    @property
    def title(self) -> str | None:
        return "Linear SVMs"
