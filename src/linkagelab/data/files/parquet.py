"""Reads Parquet a few rows at a time, since a small file can repeat a long text very often."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
from pyarrow.parquet import ParquetFile

from linkagelab.data.files.cells import Grid, to_cells
from linkagelab.data.limits import check_file_size
from linkagelab.data.wording import listed


def read_parquet(source: Path | bytes) -> Grid:
    """From a folder of parts, or from one file's bytes."""
    if isinstance(source, Path):
        dataset = ds.dataset(source, partitioning="hive")
        parts, schema = list(dataset.get_fragments()), dataset.schema
    else:
        parts = [ds.ParquetFileFormat().make_fragment(pa.py_buffer(source))]
        schema = parts[0].physical_schema
    names = [name for name in schema.names if not name.startswith("__index_level_")]
    check_file_size(rows := sum(part.metadata.num_rows for part in parts), len(names))
    chunks: dict[str, list] = {n: [] for n in names if not schema.field(n).type.num_fields}
    size = 0
    for name, column in _pieces(parts, list(chunks)):
        column = pc.if_else(column, "True", "False") if column.type == pa.bool_() else column
        try:
            text = column.cast(pa.large_string()).fill_null("")
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            chunks.pop(name, None)
            text = column
        size += 0 if pa.types.is_primitive(column.type) else text.nbytes - 8 * len(text)
        check_file_size(n_bytes=size)
        if name in chunks:
            chunks[name].append(text.dictionary_encode())
    if not rows or not chunks:
        raise ValueError("it has no data rows.")
    grid = Grid(to_cells(map(pa.chunked_array, chunks.values()), ["", "?", "nan"]), list(chunks))
    described = (schema.pandas_metadata or {}).get("columns", [])
    nominal = {c["field_name"] for c in described if c["pandas_type"] == "categorical"}
    grid.types = {j: "nominal" for j, name in enumerate(chunks) if name in nominal}
    if unread := [name for name in names if name not in chunks]:
        grid.notes.append(f"Left out as binary or nested data: {listed(unread)}.")
    return grid


def _pieces(parts: list[ds.Fragment], names: list[str]) -> Iterator[tuple[str, pa.Array]]:
    """A column that a part lacks has the value in its folder's name, such as site=north."""
    for part in parts:
        file, keys = ParquetFile(part.open()), ds.get_partition_keys(part.partition_expression)
        for batch in file.iter_batches(1024, columns=names, use_threads=False):
            held = dict(zip(batch.schema.names, batch.columns, strict=True))
            for name in names:
                yield name, held[name] if name in held else pa.repeat(keys.get(name), len(batch))
