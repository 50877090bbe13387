"""`linkagelab predict`: applies a saved model to the rows of a file."""

import sys
from pathlib import Path
from typing import Any

import pandas as pd

from linkagelab.analysis.saved import Estimator, SavedModel
from linkagelab.data.files.reading import FilePath, naming
from linkagelab.data.wording import listed
from linkagelab.interactions.estimator import LinkageRegressor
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
    saved: SavedModel, file: FilePath, **reading: Any
) -> tuple[pd.DataFrame, list[str]]:
    """The file needs only the columns that the model uses. `reading` goes to the reader."""
    estimator, schema = saved.estimator, saved.schema
    used = [str(name) for name in estimator.attributes_used_]
    with naming(file):
        sheet = schema.open(file, used, **reading)
        rows = schema.convert(sheet, used).reindex(columns=estimator.encoder_.names)
    encoder = estimator.encoder_
    unknown = (encoder.codes(rows) == encoder.sizes) & rows.columns.isin(used)
    if unknown.any():
        names = rows.columns[unknown.any(axis=0)]
        sheet.notes.append(
            f"Missing or new values in {listed(names)} affect "
            f"{counted(unknown.any(axis=1).sum(), 'row')} of {len(rows):,}."
        )
    table = _predicted(estimator, rows)
    table["file_row"] = sheet.rows
    for name in saved.identifiers:
        if cells := sheet.columns.get(name):
            words = cells.words.take(cells.codes).to_pylist()
            table.insert(table.shape[1], name, words, allow_duplicates=True)
    return table, sheet.notes


def _predicted(estimator: Estimator, rows: pd.DataFrame) -> pd.DataFrame:
    if isinstance(estimator, LinkageRegressor):
        return pd.DataFrame({"prediction": estimator.predict(rows)})
    shares = estimator.predict_proba(rows)
    table = pd.DataFrame(shares.round(6), columns=[f"p({label})" for label in estimator.classes_])
    table.insert(0, "prediction", estimator.classes_[shares.argmax(axis=1)])
    return table
