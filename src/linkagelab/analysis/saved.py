"""model.json: a fitted model, and how to read rows for it. Later releases must keep opening it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from linkagelab.data.files.schema import Schema
from linkagelab.interactions.estimator import LinkageClassifier

FORMAT = "linkagelab-analysis"
VERSION = 1


@dataclass(frozen=True)
class SavedModel:
    classifier: LinkageClassifier
    schema: Schema
    identifiers: list[str]

    def to_json(self) -> str:
        content = {
            "format": FORMAT,
            "version": VERSION,
            "schema": asdict(self.schema),
            "identifiers": self.identifiers,
            "classifier": self.classifier.to_dict(),
        }
        return json.dumps(content, allow_nan=False) + "\n"

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            content = json.loads(path.read_bytes())
            version = int(content["version"]) if content["format"] == FORMAT else None
        except (ValueError, KeyError, TypeError):
            version = None
        if version is None:
            raise ValueError(f"{path} is not a model.json that `linkagelab analyze` wrote.")
        if version > VERSION:
            raise ValueError(
                f"{path} has format version {version}, and this release reads up to {VERSION}. "
                "Upgrade linkagelab."
            )
        try:
            classifier = LinkageClassifier.from_dict(content["classifier"])
            return cls(classifier, Schema(**content["schema"]), content["identifiers"])
        except (KeyError, TypeError, IndexError) as error:
            raise ValueError(f"{path} is damaged ({error!r}). Run the analysis again.") from None
