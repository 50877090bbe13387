"""Runs benchmarks on one thread and prints a Markdown table for each."""

import argparse
import time
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.timing import Row

TIME_UNITS = {"s", "ms", "µs", "µs/step"}


def cells(row: Row) -> list[str]:
    peer = ratio = ""
    if row.peer_value is not None:
        peer = f"{row.peer}: {row.peer_value:.4g}"
        if row.unit in TIME_UNITS:
            ratio = f"{row.peer_value / row.ours:,.1f}"
    return [row.case, f"{row.ours:.4g} {row.unit}".strip(), peer, ratio, row.note]


def main() -> None:
    files = sorted(Path(__file__).parent.glob("*.py"))
    known = [file.stem for file in files if "\ndef run(" in file.read_text()]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(known)}")
    parser.add_argument("--data", type=Path, help="a folder with uci/, measured/ and rebate/")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"no benchmark {', '.join(unknown)}; choose from {', '.join(known)}")
    for name in arguments.names or known:
        start, module = time.perf_counter(), import_module(f"benchmarks.{name}")
        with threadpool_limits(1):
            rows = module.run(arguments.data)
        print(f"\n## {name} ({time.perf_counter() - start:.0f} s)")
        print(f"\n| Case | Ours | Peer | Times faster | Note |\n{'| --- ' * 5}|")
        for row in rows:
            print("|", " | ".join(cells(row)), "|", flush=True)


if __name__ == "__main__":
    main()
