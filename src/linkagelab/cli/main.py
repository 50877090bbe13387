"""The `linkagelab` command. Each subcommand imports its own code, so that `--help` is instant."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path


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
        folds=arguments.folds,
        seed=arguments.seed,
        n_jobs=arguments.jobs,
    )


def predict(arguments: argparse.Namespace) -> None:
    from linkagelab.analysis.predict import predict

    predict(arguments.model, arguments.file)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="linkagelab",
        description="Learn which attributes interact in a classification problem.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        action: Callable[[argparse.Namespace], None], purpose: str
    ) -> Callable[..., object]:
        subparser = commands.add_parser(action.__name__, help=purpose, description=purpose)
        subparser.set_defaults(action=action)
        return subparser.add_argument

    option = command(init, "make a study: a folder with a Snakefile, configs and profiles")
    option("folder", type=Path, metavar="DIR", help="no file in it is overwritten")
    option("--upgrade", action="store_true", help="convert a study made by an earlier version")

    option = command(analyze, "find the columns of a table that act together, and write a page")
    option("file", type=Path, metavar="FILE", help="CSV, TSV, text, gzip, ARFF, Excel or Parquet")
    option("--target", required=True, metavar="COLUMN", help="the class: a name, first or last")
    option("--out", type=Path, default="analysis", metavar="DIR", help="default: analysis")
    for name, purpose in (
        ("--drop", "leave this column out"),
        ("--nominal", "read this column as categories"),
        ("--numeric", "read this column as numbers"),
    ):
        option(name, action="append", default=[], metavar="COLUMN", help=f"{purpose}; repeatable")
    option("--folds", type=int, default=5, metavar="N", help="of the cross-validation; default: 5")
    option("--seed", type=int, default=0, metavar="N", help="default: 0")
    option("--jobs", type=int, default=1, metavar="N", help="cores to use; default: 1")

    option = command(predict, "apply a saved model to new rows, and print CSV")
    option("model", type=Path, metavar="MODEL", help="a model.json that analyze wrote")
    option("file", type=Path, metavar="FILE", help="its columns are matched by name")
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
        sys.exit(130)
    except (ValueError, OSError) as error:
        sys.exit(f"linkagelab: {error}")
