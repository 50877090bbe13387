"""What gESMC tells the pipeline and the report about itself."""

from linkagelab.traits import Traits


class GESMCTraits(Traits):
    @property
    def title(self) -> str | None:
        return "gESMC"
