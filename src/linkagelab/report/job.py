"""The job that draws the report from the experiments' summaries."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from linkagelab.pipeline.cache.files import atomic_folder
from linkagelab.pipeline.results import Provenance, read_results
from linkagelab.report.page import build_page


def run(
    output: Path, summaries: list[tuple[str, str]], provenance: dict[str, Any], published: str
) -> None:
    read = [read_results(*paths) for paths in summaries]
    with atomic_folder(output) as folder:
        build_page(
            [results for results, _ in read],
            {results.name: timings for results, timings in read},
            TypeAdapter(Provenance).validate_python(provenance),
            Path(published),
            folder,
        )
