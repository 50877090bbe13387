"""Opens PLINK 1's files: the calls in a .bed, its variants in a .bim and its people in a .fam."""

import csv
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from linkagelab.data.files.reading import FilePath, naming
from linkagelab.data.genotypes import HEADER_BYTES, Genotypes
from linkagelab.wording import counted

_MAGIC = b"\x6c\x1b"
_BIM = ["chromosome", "name", "centimorgans", "position", "allele", "other_allele"]
_FAM = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"]
_HUMAN_CODES = {"23": "X", "24": "Y", "25": "XY", "26": "MT"}


def is_bed(path: FilePath) -> bool:
    return Path(path).suffix.lower() == ".bed"


def read_bed(path: FilePath, sex_chromosomes: bool = False) -> Genotypes:
    """Every person of a .bed, in the order of the .fam. The calls stay in the file.

    Unless all people have one sex, variants on the sex chromosomes are left out with a warning.
    Ask for `sex_chromosomes` only if you will adjust for sex, or fit each sex alone.
    """
    genotypes, fam = open_bed(path)
    confounded = reveals_sex(genotypes, fam["SEX"])
    if sex_chromosomes or not confounded.any():
        return genotypes
    count = counted(confounded.sum(), "variant")
    warnings.warn(f"Left out {count} on the sex chromosomes; see `sex_chromosomes`.", stacklevel=2)
    return genotypes.keeping(np.flatnonzero(~confounded))


def reveals_sex(genotypes: Genotypes, sexes: pd.Series) -> np.ndarray:
    """For each variant, whether its calls differ by sex, so that pairs would seem to interact."""
    one_sex = set(sexes) in ({"1"}, {"2"})
    return genotypes.variants["chromosome"].isin([] if one_sex else list("XYZW")).to_numpy()


def open_bed(path: FilePath) -> tuple[Genotypes, pd.DataFrame]:
    """The genotypes, and the .fam as text."""
    bed = Path(path).expanduser().absolute()
    with naming(path):
        _check_header(bed)
        variants = _variants(_fields(bed, ".bim", _BIM))
        people = _fields(bed, ".fam", _FAM)
        size, needed = bed.stat().st_size, HEADER_BYTES + len(variants) * -(-len(people) // 4)
        if size != needed:
            raise ValueError(
                f"it has {size:,} bytes, but the .bim's {counted(len(variants), 'variant')} and "
                f"the .fam's {counted(len(people), 'sample')} need {needed:,}. "
                f"{'It was cut short, or the' if size < needed else 'The'} three files do not "
                "belong together."
            )
    rows = np.arange(len(people))
    genotypes = Genotypes(bed, variants, len(people), rows, pd.DataFrame(index=range(len(rows))))
    _check_padding(path, genotypes)
    return genotypes, people


def _check_header(bed: Path) -> None:
    with bed.open("rb") as file:
        header = file.read(HEADER_BYTES)
    if header == _MAGIC + b"\0":
        raise ValueError("it is in the old sample-major order. Rewrite it with `plink --make-bed`.")
    if header != _MAGIC + b"\1":
        raise ValueError(
            "it does not start as a PLINK 1 .bed does. Write one with `plink --make-bed`."
        )


def _check_padding(path: FilePath, genotypes: Genotypes) -> None:
    """A .fam that lost up to three lines still fits the size, but calls fill the spare bits."""
    if used := genotypes.people_in_file % 4:
        spare = genotypes.packed()[:200, -1] >> 2 * used
        if len(np.unique(spare)) > 1:
            raise ValueError(f"{path}: it holds calls of more samples than its .fam lists.")


def _fields(bed: Path, suffix: str, names: list[str]) -> pd.DataFrame:
    path = bed.with_suffix(suffix.upper() if bed.suffix.isupper() else suffix)
    if not path.is_file():
        raise ValueError(f"it needs {path.name} beside it, and there is none.")
    try:
        table = pd.read_csv(
            path, sep=r"\s+", header=None, dtype=str, na_filter=False, quoting=csv.QUOTE_NONE
        )
    except ValueError as error:
        raise ValueError(f"{path.name} cannot be read: {str(error).strip()}") from None
    short = (table.iloc[:, -1] == "").to_numpy()
    if table.shape[1] != len(names) or short.any():
        raise ValueError(f"row {short.argmax() + 1} of {path.name} must have {len(names)} fields.")
    return table.set_axis(names, axis=1)


def _variants(bim: pd.DataFrame) -> pd.DataFrame:
    if not (whole := bim["position"].str.fullmatch(r"-?\d{1,18}").to_numpy()).all():
        row = whole.argmin()
        raise ValueError(f"row {row + 1} of its .bim has the position {bim['position'][row]!r}.")
    bim = bim.assign(
        chromosome=_chromosomes(bim["chromosome"]),
        allele=bim["allele"].str.upper(),
        other_allele=bim["other_allele"].str.upper(),
    )
    variants = bim.drop(columns=["name", "centimorgans"]).set_axis(_distinct_names(bim))
    return variants.assign(position=variants["position"].astype("int64[pyarrow]").astype(np.int64))


def _chromosomes(codes: pd.Series) -> pd.Series:
    """One spelling each. Numbers above 26 show a species whose chromosome 23 is not X."""
    codes = codes.str.replace(r"(?i)^chr(\d+|[XYZW]|XY|MT?)$", r"\1", regex=True)
    distinct = codes.unique().tolist()
    spelling = {"x": "X", "y": "Y", "xy": "XY", "M": "MT", "m": "MT", "mt": "MT"}
    if not any(code.isdecimal() and int(code) > 26 for code in distinct):
        spelling |= _HUMAN_CODES
    return codes.replace({code: spelling[code] for code in distinct if code in spelling})


def _distinct_names(bim: pd.DataFrame) -> pd.Index:
    """A variant without a name of its own is told by its place and alleles."""
    names = bim["name"].copy()
    shared = bim[names.duplicated(keep=False) | (names == ".")]
    places = shared["chromosome"]
    for column in ("position", "other_allele", "allele"):
        places = places + ":" + shared[column]
    names[shared.index] = places.where(shared["name"] == ".", shared["name"] + ":" + places)
    if len(shared) and (again := names.duplicated()).any():
        copies = names[again].groupby(names[again]).cumcount() + 2
        names[again] += " (" + copies.astype(str) + ")"
    return pd.Index(names).rename(None)
