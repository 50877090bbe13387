"""`linkagelab predict`: applies a saved model to the rows of a file."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from linkagelab.data.files.layout import Sheet
from linkagelab.data.files.plink import is_bed, open_bed
from linkagelab.data.files.reading import FilePath, naming
from linkagelab.data.samples import fam_columns, people_sheet, without_plink_codes
from linkagelab.data.wording import listed
from linkagelab.interactions.estimator import LinkageRegressor
from linkagelab.pipeline.saved import Estimator, SavedModel
from linkagelab.report import text
from linkagelab.wording import counted


def predict(model: FilePath, file: FilePath, **reading: Any) -> None:
    """Print CSV in UTF-8 on standard output, and notes on standard error."""
    table, notes = predictions(SavedModel.load(Path(model)), file, **reading)
    for note in notes:
        print(note, file=sys.stderr)
    sys.stdout.flush()
    sys.stdout.buffer.write(text.csv(table).encode())


def predictions(
    saved: SavedModel, file: FilePath, samples: FilePath | None = None, **reading: Any
) -> tuple[pd.DataFrame, list[str]]:
    """The files need only the columns that the model uses. `reading` goes to the reader."""
    estimator, encoder = saved.estimator, saved.estimator.encoder_
    used = [str(name) for name in estimator.attributes_used_]
    if is_bed(file):
        sheet, rows = _genotyped_rows(saved, used, file, samples, reading)
    else:
        sheet, rows = _table_rows(saved, used, file, samples, reading)
    rows = rows.reindex(columns=encoder.names)
    unknown = (encoder.codes(rows) == encoder.sizes) & rows.columns.isin(used)
    if unknown.any():
        names = rows.columns[unknown.any(axis=0)]
        sheet.notes.append(
            f"Missing or new values in {listed(names)} affect "
            f"{counted(unknown.any(axis=1).sum(), 'row')} of {len(rows):,}."
        )
    all_names = getattr(estimator, "feature_names_in_", encoder.names)
    table = _predicted(estimator, rows.reindex(columns=all_names))
    table["file_row"] = sheet.rows
    for name in saved.identifiers:
        if name in sheet.columns:
            table.insert(table.shape[1], name, sheet.text(name), allow_duplicates=True)
    return table, sheet.notes


def _table_rows(
    saved: SavedModel, used: list[str], file: FilePath, samples: FilePath | None, reading: Any
) -> tuple[Sheet, pd.DataFrame]:
    """A variant's column counts the model's allele."""
    schema = saved.schema
    variants = [name for name in used if name not in schema.levels]
    levels = schema.levels | dict.fromkeys(variants)
    schema = replace(schema, columns=[*schema.columns, *variants], levels=levels)
    with naming(file):
        if samples is not None:
            raise ValueError("only a .bed takes a samples table.")
        sheet = schema.open(file, used, **reading)
        return sheet, schema.convert(sheet, used)


def _genotyped_rows(
    saved: SavedModel, used: list[str], file: FilePath, samples: FilePath | None, reading: Any
) -> tuple[Sheet, pd.DataFrame]:
    """A row for each person of the .fam, or for each of their rows in the samples table."""
    schema, variants = saved.schema, saved.estimator.variants_
    if variants is None:
        raise ValueError(
            "the model was trained on a table, so it has no alleles to match a .bed by."
        )
    genotypes, fam = open_bed(file)
    others = [name for name in used if name in schema.levels]
    with naming(samples or file):
        table = schema.read(samples, **reading) if samples else None
        sheet, people = people_sheet(fam, table, repeats=True, sex="SEX" in others)
        if not samples and (absent := [name for name in others if name not in sheet.columns]):
            raise ValueError(f"the model also needs {listed(absent)}. Give a table (--samples).")
        sheet = schema.renamed(replace(sheet, headed=True), others)
        sheet = without_plink_codes(
            sheet, [n for n in others if "-9" not in (schema.levels[n] or ())]
        )
        genotypes = replace(genotypes, people=people, others=schema.convert(sheet, others))
    with naming(file):
        rows = genotypes.matched(used, variants)
    sheet.notes.extend(rows.attrs["notes"])
    ids = fam_columns(fam[["FID", "IID"]], people)
    return replace(sheet, columns=ids, rows=people + 1), rows


def _predicted(estimator: Estimator, rows: pd.DataFrame) -> pd.DataFrame:
    if isinstance(estimator, LinkageRegressor):
        return pd.DataFrame({"prediction": estimator.predict(rows)})
    shares = estimator.predict_proba(rows)
    table = pd.DataFrame(shares.round(6), columns=[f"p({label})" for label in estimator.classes_])
    table.insert(0, "prediction", estimator.classes_[shares.argmax(axis=1)])
    return table
