"""Opens each kind of file as a grid of text cells."""

import csv
import gzip
import re
import shlex
import zlib
from collections.abc import Collection
from pathlib import Path
from zipfile import BadZipFile

import chardet
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
from python_calamine import CalamineError

from linkagelab.data import limits
from linkagelab.data.files.arff import read_arff
from linkagelab.data.files.cells import Grid, to_cells
from linkagelab.data.files.delimited import read_delimited
from linkagelab.data.files.workbook import read_workbook
from linkagelab.data.wording import listed

# Offered more code pages, such as 1250, the detector takes the è of Western files for č.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS += ["gb18030", *(f"cp{page}" for page in (932, 949, *range(1251, 1257)))]
_VCF = re.compile(rb"(?m)^(BCF.{6})?##fileformat=VCF|^#CHROM\sPOS\sID\sREF\sALT")


def read_grid(
    path: Path, expected: Collection[str], encoding: str | None, separator: str | None
) -> Grid:
    """`expected` are names of columns, which help to choose a sheet or a separator."""
    suffix = ".parquet" if path.is_dir() else Path(path.name.lower().removesuffix(".gz")).suffix
    try:
        if path.is_dir():
            return _parquet(ds.dataset(path, partitioning="hive"))
        data = _read_bytes(path)
        if suffix in {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}:
            return read_workbook(data, expected, has_merges=suffix != ".ods")
        if suffix in {".parquet", ".pq"}:
            file = ds.ParquetFileFormat().make_fragment(pa.py_buffer(data))
            return _parquet(ds.FileSystemDataset([file], file.physical_schema, file.format))
        text, notes = _decode(data, encoding)
        del data
        grid = read_arff(text) if suffix == ".arff" else read_delimited(text, expected, separator)
    except (CalamineError, BadZipFile, pa.ArrowException, csv.Error) as error:
        raise ValueError(f"it cannot be read as a {suffix or 'text'} file: {error}") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"it cannot be unpacked: {error}") from None
    grid.notes += notes
    return grid


def _read_bytes(path: Path) -> bytes:
    with (
        gzip.open(path)
        if path.suffix.lower() in {".gz", ".bgz", ".bcf"}
        else path.open("rb") as file
    ):
        if _VCF.search(head := file.read(2**16)):
            kind = "bcf" if head.startswith(b"BCF") else "vcf"
            raise ValueError(
                "it is a VCF, with a row for each variant. Convert it: `plink --double-id "
                f"--{kind} {shlex.quote(str(path))} --recode A --out study`, then add the target "
                "to study.raw."
            )
        limits.check_file_size(n_bytes=path.stat().st_size)
        data = head + file.read(limits.MAX_BYTES)
    limits.check_file_size(n_bytes=len(data))
    if not data:
        raise ValueError("the file is empty.")
    return data


def _decode(data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text, and a note if its code page is a guess."""
    codec = (
        encoding
        or chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    )
    if codec is None:
        raise ValueError("it is not text. Give it its format's extension, or save it as CSV.")
    try:
        text = data.decode(codec).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"it cannot be decoded ({error}). Give its encoding (--encoding)."
        ) from None
    sure = encoding or codec.lower().startswith(("ascii", "utf"))
    notes = [] if sure else [f"Read as {codec}. If letters are garbled, give the encoding."]
    return re.sub("\r\n?", "\n", text) if "\r" in text else text, notes


def _parquet(dataset: ds.Dataset) -> Grid:
    """Read a few rows at a time, since a small file can repeat a long text a million times."""
    names = [name for name in dataset.schema.names if not name.startswith("__index_level_")]
    limits.check_file_size(rows := dataset.count_rows(), len(names))
    flat = [name for name in names if not pa.types.is_nested(dataset.schema.field(name).type)]
    chunks: dict[str, list[pa.Array]] = {name: [] for name in flat}
    size = 0
    for batch in dataset.to_batches(columns=flat, batch_size=1024, use_threads=False):
        for name, column in zip(flat, batch.columns, strict=True):
            column = pc.if_else(column, "True", "False") if column.type == pa.bool_() else column
            try:
                text = column.cast(pa.large_string())
                chunks.get(name, []).append(text.fill_null("").dictionary_encode())
                size += text.get_total_buffer_size() - 8 * len(text)
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
                chunks.pop(name, None)
            limits.check_file_size(n_bytes=size)
    if not rows or not chunks:
        raise ValueError("it has no data rows.")
    grid = Grid(to_cells(map(pa.chunked_array, chunks.values()), ["", "?", "nan"]), list(chunks))
    described = (dataset.schema.pandas_metadata or {}).get("columns", [])
    nominal = {c["field_name"] for c in described if c["pandas_type"] == "categorical"}
    grid.types = {j: "nominal" for j, name in enumerate(chunks) if name in nominal}
    if unread := [name for name in names if name not in chunks]:
        grid.notes.append(f"Left out as binary or nested data: {listed(unread)}.")
    return grid
