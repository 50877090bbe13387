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
from python_calamine import CalamineError

from linkagelab.data import limits
from linkagelab.data.files.arff import read_arff
from linkagelab.data.files.cells import Grid
from linkagelab.data.files.delimited import read_delimited
from linkagelab.data.files.parquet import read_parquet
from linkagelab.data.files.workbook import read_workbook

# Offered more code pages, such as 1250, the detector takes the è of Western files for č.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS += ["gb18030", *(f"cp{page}" for page in (932, 949, *range(1251, 1257)))]
_VCF = re.compile(rb"(?m)^(BCF.{6})?##fileformat=VCF|^#CHROM\sPOS\sID\sREF\sALT")
_GENOTYPES = {
    ".bed": "a .bed is no table. `analyze`, `predict` and `read_bed` take one that is not gzipped.",
    ".bim": "it only lists the variants. Give the .bed beside it.",
    ".pgen": "it is in PLINK 2's format. Convert it: `plink2 --pfile NAME --make-bed --out study`.",
    ".bgen": "it is a BGEN file. Convert it with `plink2 --make-bed`.",
}


def read_grid(
    path: Path, expected: Collection[str], encoding: str | None, separator: str | None
) -> Grid:
    """`expected` are names of columns, which help to choose a sheet or a separator."""
    suffix = ".parquet" if path.is_dir() else Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _GENOTYPES:
        raise ValueError(_GENOTYPES[suffix])
    try:
        if path.is_dir():
            return read_parquet(path)
        data = _read_bytes(path)
        if suffix in {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}:
            return read_workbook(data, expected, has_merges=suffix != ".ods")
        if suffix in {".parquet", ".pq"}:
            return read_parquet(data)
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
                f"--{kind} {shlex.quote(str(path))} --make-bed --out study`, then give study.bed, "
                "with the target in a samples table (--samples)."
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
