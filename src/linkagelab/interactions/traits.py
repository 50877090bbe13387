"""What the interaction search tells the pipeline and the report about itself."""

from linkagelab.traits import Traits


class LinkageTraits(Traits):
    @property
    def title(self) -> str | None:
        return "Linkage model"
