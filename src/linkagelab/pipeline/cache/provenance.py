"""The facts behind a report. None depends on folders, cores, job order or executor."""

import platform
from typing import Any

import yaml

from linkagelab.pipeline.cache.fingerprints import COMPUTING, DRAWING, package_files, versions
from linkagelab.pipeline.config.loading import Config
from linkagelab.sources import digest


def record(config: Config) -> dict[str, Any]:
    """A `results.Provenance`, but for the DAG."""
    return {
        "config": _as_yaml(config),
        "seed": config.seed,
        "versions": {
            "python": platform.python_version(),
            **versions("linkagelab", "snakemake", *COMPUTING, *DRAWING),
        },
        "source_digest": digest(package_files()),
    }


def _as_yaml(config: Config) -> str:
    """A config that makes the same runs, with its sweeps spelled out."""
    document: dict[str, Any] = {
        "seed": config.seed,
        "problems": {},
        "learners": {},
        "experiments": {},
    }
    for setup in config.designs:
        experiment = setup.experiment.model_dump(exclude_none=True)
        for section, entries in (("problems", setup.problems), ("learners", setup.learners)):
            document[section] |= {name: entry.written() for name, entry in entries.items()}
            if entries:
                experiment[section] = list(entries)
        document["experiments"][setup.name] = experiment
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    return yaml.dump(
        document,
        Dumper=dumper,
        sort_keys=False,
        default_flow_style=None,
        allow_unicode=True,
        width=100,
    )
