"""The `linkagelab` command. Each subcommand imports its own code, so that `--help` is instant."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any


def init(arguments: argparse.Namespace) -> None:
    from linkagelab.cli import study

    print((study.upgrade if arguments.upgrade else study.create)(arguments.folder))


def analyze(arguments: argparse.Namespace) -> None:
    from linkagelab.analysis.analyze import analyze

    if both := set(arguments.nominal) & set(arguments.numeric):
        raise ValueError(f"column {min(both)!r} cannot be both nominal and numeric")
    types = dict.fromkeys(arguments.nominal, "nominal") | dict.fromkeys(
        arguments.numeric, "numeric"
    )
    analyze(
        arguments.file,
        arguments.target,
        arguments.out,
        drop=arguments.drop,
        types=types,
        scan_order=arguments.scan_order,
        folds=arguments.folds,
        seed=arguments.seed,
        n_jobs=arguments.jobs,
        alpha=arguments.alpha,
        effort=arguments.effort,
        covariates=arguments.covariate,
        focus=arguments.focus,
        subject=arguments.subject,
        weight=arguments.weight,
        **_reading(arguments),
    )


def predict(arguments: argparse.Namespace) -> None:
    from linkagelab.analysis.predict import predict

    predict(arguments.model, arguments.file, **_reading(arguments))


def _reading(arguments: argparse.Namespace) -> dict[str, Any]:
    names = ("samples", "missing", "encoding", "separator", "header")
    return {name: getattr(arguments, name) for name in names}


def _header(text: str) -> int | list[int]:
    try:
        rows = [int(row) for row in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"give rows such as 3 or 1,2, not {text!r}") from None
    return rows if len(rows) > 1 else rows[0]


def _add_analysis_options(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument
    option(
        "file", type=Path, metavar="FILE", help="CSV, text, ARFF, Excel, Parquet or PLINK's .bed"
    )
    option(
        "--target",
        metavar="COLUMN",
        help="a name, first or last; for a .bed, by default the .fam's",
    )
    option("--out", type=Path, default="analysis", metavar="DIR", help="default: analysis")

    option = parser.add_argument_group("columns").add_argument
    for name, purpose in (
        ("--drop", "leave this column out"),
        ("--nominal", "read this column as categories"),
        ("--numeric", "read this column as numbers"),
        ("--covariate", "always adjust for this column, and never search it"),
        ("--focus", "search only the groups that hold such a column"),
    ):
        option(name, action="append", default=[], metavar="COLUMN", help=f"{purpose}; repeatable")
    option("--subject", metavar="COLUMN", help="names each row's subject; default: found")
    option("--weight", metavar="COLUMN", help="each row's count or weight")

    option = parser.add_argument_group("search").add_argument
    option("--alpha", type=float, metavar="A", help="the chance of a false finding; default: 0.01")
    option("--effort", type=float, default=1.0, metavar="E", help="scales the budget; default: 1")
    option("--scan-order", type=int, metavar="K", help="scan all sets of up to K, at any cost")
    option("--folds", type=int, metavar="N", help="0 skips them; default: 5, or 0 for a .bed")
    option("--seed", type=int, default=0, metavar="N", help="default: 0")
    option("--jobs", type=int, metavar="N", help="cores to use; default: all that are available")


def _add_reading_options(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument_group("reading the file").add_argument
    option("--samples", type=Path, metavar="TABLE", help="phenotypes and covariates for a .bed")
    option("--missing", action="append", default=[], metavar="CODE", help="such as -9; repeatable")
    option("--encoding", metavar="NAME", help="such as utf-8 or cp1251; default: guessed")
    option("--separator", metavar="MARK", help="one character, tab or space; default: guessed")
    option(
        "--header",
        type=_header,
        metavar="ROW",
        help="its number from 1; 0 for none; 1,2,3 for several rows; default: guessed",
    )


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="linkagelab",
        description="Learn which attributes interact in a table or a problem.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        action: Callable[[argparse.Namespace], None], purpose: str
    ) -> argparse.ArgumentParser:
        subparser = commands.add_parser(action.__name__, help=purpose, description=purpose)
        subparser.set_defaults(action=action)
        return subparser

    subparser = command(init, "make a study: a folder with a Snakefile, configs and profiles")
    option = subparser.add_argument
    option("folder", type=Path, metavar="DIR", help="no file in it is overwritten")
    option("--upgrade", action="store_true", help="convert a study made by an earlier version")

    subparser = command(analyze, "find the columns of a table that act together, and write a page")
    _add_analysis_options(subparser)
    _add_reading_options(subparser)

    subparser = command(predict, "apply a saved model to new rows, and print CSV")
    option = subparser.add_argument
    option("model", type=Path, metavar="MODEL", help="a model.json that analyze wrote")
    option("file", type=Path, metavar="FILE", help="its columns are matched by name")
    _add_reading_options(subparser)
    return parser


def main(argv: list[str] | None = None) -> None:
    arguments = make_parser().parse_args(argv)
    try:
        arguments.action(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `linkagelab predict ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except KeyboardInterrupt:
        print("linkagelab: interrupted", file=sys.stderr)
        sys.exit(130)
    except (ValueError, OSError) as error:
        sys.exit(f"linkagelab: {error}")
