"""Runs one job: `python -m linkagelab.pipeline.jobs.job MODULE OUTPUT... < TASK`.

It calls the module's `run` with the outputs' paths and the task's arguments.
Standard output is the job's log. Only the cause of a failure goes to standard error.
"""

import argparse
import gc
import json
import sys
import traceback
import warnings
from importlib import import_module
from pathlib import Path
from typing import Any

from linkagelab.pipeline.cache import checksums, spares
from linkagelab.pipeline.cache.fingerprints import Needs, fingerprint


def perform(module: str, task: dict[str, Any], outputs: list[Path]) -> None:
    needs = Needs(tuple(task["modules"]), tuple(task["files"]))
    gc.disable()  # imports make no garbage: looking for some takes a sixth of their time
    imported = {name: import_module(name) for name in needs.modules}
    gc.freeze()
    gc.enable()
    if fingerprint(needs) != task["fingerprint"]:
        raise RuntimeError("the code or data changed while Snakemake was running; start it again")
    for output in outputs:
        checksums.forget(output)
    imported[module].run(*outputs, **task["arguments"])
    for output in outputs:
        checksums.record(output)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("module")
    parser.add_argument("outputs", nargs="+", type=Path)
    parser.add_argument("--spares", help="a folder for second copies of the outputs")
    job = parser.parse_args()
    warnings.showwarning = lambda message, category, *_: print(f"{category.__name__}: {message}")
    try:
        if job.spares and spares.take(job.outputs, Path(job.spares)):
            print("finished in an earlier attempt of its group")
            return
        perform(job.module, json.load(sys.stdin), job.outputs)
        if job.spares:
            spares.keep(job.outputs, Path(job.spares))
    except Exception as error:
        print(f"Cause: {type(error).__name__}: {error}", file=sys.stderr)
        traceback.print_exc(file=sys.stdout)
        sys.exit(1)


if __name__ == "__main__":
    main()
