import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

from benchmarks.plink_files import write_bed
from linkagelab import read_bed, read_table
from linkagelab.data.dataset import load_dataset

ROWS, VARIANTS = 41, 6
RNG = np.random.default_rng(0)
DOSAGES = RNG.choice(np.array([0, 1, 2, 255], np.uint8), (ROWS, VARIANTS), p=[0.4, 0.3, 0.2, 0.1])
CALLS = np.where(DOSAGES == 255, np.nan, DOSAGES)
CASE = RNG.integers(2, size=ROWS)
IDS = [f"p{i}" for i in range(ROWS)]
SAMPLES = pd.DataFrame(
    {"FID": IDS, "IID": IDS, "age": RNG.integers(20, 70, ROWS), "site": "a", "case": 1 - CASE}
)


@pytest.fixture
def bed(tmp_path):
    return write_bed(tmp_path / "study.v1", DOSAGES, CASE)


def edit(path, **columns):
    """Sets the columns c0, c1, ... of a .bim or a .fam."""
    table = pd.read_csv(path, sep=r"\s+", header=None, dtype=str).add_prefix("c")
    table.assign(**columns).to_csv(path, sep=" ", header=False, index=False)


def joined(bed, table, target="case", header=True, sep="\t", **options):
    table.to_csv(bed.with_name("pheno.txt"), index=False, header=header, sep=sep)
    return load_dataset(bed, target, samples=bed.with_name("pheno.txt"), **options)


def test_known_bytes(tmp_path):
    bed = write_bed(tmp_path / "a", np.zeros((5, 1), np.uint8), None)
    bed.write_bytes(bytes([0x6C, 0x1B, 1, 0b11_10_01_00, 0b10]))
    assert read_bed(bed).dosages(np.array([0])).ravel().tolist() == [2, 255, 1, 0, 1]


@pytest.mark.system
@pytest.mark.skipif(not shutil.which("plink1.9"), reason="needs PLINK")
def test_the_calls_and_phenotypes_are_those_that_plink_reads(tmp_path):
    def plink(*options):
        command = ["plink1.9", *options, "--out", "s", "--memory", "200", "--threads", "1"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    plink("--dummy", "203", "150", "0.05", "0.1", "acgt", "--seed", "1", "--make-bed")
    plink("--bfile", "s", "--keep-allele-order", "--recode", "A")
    raw = pd.read_csv(tmp_path / "s.raw", sep=" ").query("PHENOTYPE > 0")
    data = load_dataset(tmp_path / "s.bed")
    assert_array_equal(data.X.frame(np.arange(150)), raw.iloc[:, 6:])
    assert list(data.X.variants.index + "_" + data.X.variants["allele"]) == list(raw)[6:]
    assert data.y.tolist() == raw["PHENOTYPE"].tolist()


@pytest.mark.parametrize("values", [CASE + 1, RNG.normal(size=ROWS).round(3)])
def test_the_fams_phenotype_without_its_missing_codes(bed, values):
    continuous = values.dtype.kind == "f"
    edit(bed.with_suffix(".fam"), c5=["-9", "NA" if continuous else "0", *values[2:]])
    data = load_dataset(bed, covariates="sex")
    assert data.continuous == continuous
    assert data.y.tolist() == values[2:].tolist()
    assert data.X.names == ["SEX", *(f"s{j}" for j in range(VARIANTS))]
    assert_array_equal(data.X.frame(np.arange(1, VARIANTS + 1)), CALLS[2:])
    assert any("Left out 2 rows" in note for note in data.notes)


@pytest.mark.parametrize(
    "table",
    [
        SAMPLES,
        SAMPLES.rename(columns={"FID": "#FID"}),
        SAMPLES.drop(columns="FID").rename(columns={"IID": "#IID"}),
        SAMPLES.rename(columns=str.lower),
        SAMPLES.drop(columns="FID").rename(columns={"IID": "Sample ID"}).iloc[:, ::-1],
        SAMPLES.drop(columns="FID").rename(columns={"IID": "eid"}),
        SAMPLES.assign(FID=0),
        SAMPLES.assign(IID=SAMPLES["IID"].str.upper()),
        pd.concat([SAMPLES, SAMPLES[:3], SAMPLES[:2].assign(IID=["x", "y"])]),
    ],
)
@pytest.mark.parametrize("sep", ["\t", " ", ","])
def test_a_samples_table_is_joined_however_it_is_saved(bed, table, sep):
    table = table.sample(frac=1, random_state=0)
    data = joined(bed, table, sep=sep, covariates=["Age", "s1"], focus="s2")
    assert data.y.tolist() == SAMPLES["case"].tolist()
    assert data.X.people.tolist() == list(range(ROWS))
    assert_frame_equal(data.X.others, SAMPLES[["age"]])
    assert (data.covariates, data.focus) == (["age", "s1"], ["s2"])


def test_a_pheno_file_without_a_header_in_plinks_coding(bed):
    table = SAMPLES[["FID", "IID"]].assign(case=[0, -9, *CASE[2:] + 1])[::-1]
    data = joined(bed, table, "last", header=False, sep=" ")
    assert (data.y.tolist(), data.X.people[0]) == ((CASE[2:] + 1).tolist(), 2)


def test_notes_tell_who_was_left_out(bed):
    table = SAMPLES[2:].replace({"p40": "q"}).assign(age=[-9, *SAMPLES["age"][3:]])
    data = joined(bed, table, None, covariates="age")
    assert data.y.tolist() == (CASE[2:-1] + 1).tolist()
    assert data.X.others["age"].isna().sum() == 1
    assert "1 row of the samples table without genotypes: 'q q'" in data.notes[0]
    assert "lacks 3 samples of the .fam: 'p0 p0', 'p1 p1' and 'p40 p40'" in data.notes[1]


@pytest.mark.parametrize("spell", ["{:04}".format, str, "{}.0".format])
def test_ids_that_lost_their_leading_zeros(bed, spell):
    edit(bed.with_suffix(".fam"), c1=[f"{i:04}" for i in range(ROWS)])
    table = SAMPLES[["age", "case"]].assign(id=list(map(spell, range(ROWS))))[::-1]
    assert joined(bed, table).y.tolist() == SAMPLES["case"].tolist()


def test_leading_zeros_count_where_they_tell_people_apart(bed):
    ids = ["7", "07", "007", *IDS[3:]]
    edit(bed.with_suffix(".fam"), c1=ids)
    table = SAMPLES.drop(columns="FID").assign(IID=["x", *ids[1:]])
    assert joined(bed, table).X.people.tolist() == list(range(1, ROWS))


def test_repeated_iids_need_the_family(bed):
    edit(bed.with_suffix(".fam"), c1="1")
    assert joined(bed, SAMPLES.assign(IID=1)[::-1]).y.tolist() == SAMPLES["case"].tolist()
    with pytest.raises(ValueError, match=r"several samples of the \.fam have the ID '1'"):
        joined(bed, SAMPLES.assign(IID=1).drop(columns="FID"))


def test_several_visits_need_a_subject(bed):
    visits = pd.concat([SAMPLES, SAMPLES.assign(age=80)])
    with pytest.raises(ValueError, match="rows 2 and 43 are both of 'p0', but differ in 'age'"):
        joined(bed, visits)
    data = joined(bed, visits, subject="IID")
    assert data.subjects.tolist() == [IDS[place] for place in data.X.people]
    assert len(data.X) == 2 * ROWS


def test_ids_that_match_nobody_or_in_two_ways_are_refused(bed):
    with pytest.raises(ValueError, match=r"pheno\.txt: none of its IDs"):
        joined(bed, SAMPLES.assign(IID="x" + SAMPLES["IID"]))
    with pytest.raises(ValueError, match="could each be the sample ID"):
        joined(bed, SAMPLES[["case"]].assign(a=IDS, b=IDS[::-1]))


@pytest.mark.parametrize(
    ("suffix", "damage", "message"),
    [
        (".bed", lambda data: data[:-1], "cut short"),
        (".bed", lambda data: data[:2] + b"\0" + data[3:], "sample-major"),
        (".bed", lambda data: b"chr1\t5\t9\n", "does not start as"),
        (".bed", lambda data: b"", "does not start as"),
        (".bim", lambda data: data.partition(b"\n")[2], "do not belong together"),
        (".bim", lambda data: data.replace(b"3000\tA", b"3000"), "row 3 of study.v1.bim"),
        (".bim", lambda data: data.replace(b"3000", b"far"), "row 3 .* position 'far'"),
        (".bim", lambda data: b"", "bim cannot be read"),
        (".fam", lambda data: data.partition(b"\n")[2], "do not belong together"),
        (".fam", None, "needs study.v1.fam"),
        (".bim", None, "needs study.v1.bim"),
    ],
)
def test_damaged_files_are_refused(bed, suffix, damage, message):
    path = bed.with_suffix(suffix)
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    with pytest.raises(ValueError, match=message):
        load_dataset(bed)


def test_a_fam_that_lost_a_line_is_refused_even_if_the_size_fits(tmp_path):
    bed = write_bed(tmp_path / "a", DOSAGES[:40], CASE[:40])
    fam = bed.with_suffix(".fam")
    fam.write_text(fam.read_text().partition("\n")[2])
    with pytest.raises(ValueError, match="more samples than"):
        read_bed(bed)


def test_other_mistakes_are_named(bed, tmp_path):
    for call, message in [
        (lambda: load_dataset(tmp_path / "a.pgen"), "plink2 --pfile"),
        (lambda: read_table(bed), "read_bed"),
        (lambda: load_dataset(bed, covariates="s9"), "No variant has that name"),
        (lambda: load_dataset(write_bed(tmp_path / "a", DOSAGES, None)), "no phenotype"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_variants_get_distinct_names(bed):
    edit(bed.with_suffix(".bim"), c0="chr2", c1=list("..aaab"), c3=[1, 2, 3, 4, 4, 5])
    names = ["2:1:C:A", "2:2:C:A", "a:2:3:C:A", "a:2:4:C:A", "a:2:4:C:A (2)", "b"]
    assert read_bed(bed).names == names


def test_sex_chromosomes_are_searched_only_given_the_sex(bed):
    edit(bed.with_suffix(".bim"), c0=["1", "23", "chrX", "Y", "25", "MT"])
    data = load_dataset(bed, drop="s0", focus="s2")
    assert data.X.names == ["s2", "s4", "s5"]
    assert_array_equal(data.X.frame(np.arange(3)), CALLS[:, [2, 4, 5]])
    assert "2 variants on the sex chromosomes" in data.notes[-1]
    assert joined(bed, SAMPLES[1::2]).X.shape == (ROWS // 2, VARIANTS)
    assert load_dataset(bed, covariates="sex").X.shape == (ROWS, 1 + VARIANTS)
    with pytest.warns(UserWarning, match="3 variants on the sex chromosomes"):
        assert read_bed(bed).names == ["s0", "s4", "s5"]
    assert read_bed(bed, sex_chromosomes=True).shape == (ROWS, VARIANTS)
    edit(bed.with_suffix(".bim"), c0=range(22, 28))  # cattle, say
    assert load_dataset(bed).X.shape == (ROWS, VARIANTS)


def test_another_study_is_matched_by_name_or_place_and_by_alleles(bed, tmp_path):
    truth = CALLS.copy()
    truth[:, 4], truth[:, 5] = 2, 0
    other = np.where(np.isin(range(6), [1, 3, 4]), 2 - truth, truth)
    new = write_bed(tmp_path / "new", np.nan_to_num(other, nan=255).astype(np.uint8), None)
    names = ["renamed", "s1", "s2", "s3", "s4", "s5"]
    edit(new.with_suffix(".bim"), c1=names, c4=list("aCTG00"), c5=list("cAGTAC"))
    model = read_bed(bed)
    frame = read_bed(new).matched(model.names[::-1], model.variants)
    assert_array_equal(frame, truth[:, ::-1])
    assert len(frame.attrs["notes"]) == 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"c5": list("GCCCCT")}, "'s0' has the alleles A/G, but the model's 's0' has A/C"),
        ({"c4": "T", "c5": list("GGGGGA")}, r"'s5' \(A/T or C/G\) is in doubt"),
        ({"c0": 2, "c1": list("abcdef")}, "lack 's0', 's1'"),
    ],
)
def test_variants_that_cannot_be_matched_are_refused(bed, change, message):
    edit(bed.with_suffix(".bim"), c5=list("CCCCCT"))
    model = read_bed(bed)
    edit(bed.with_suffix(".bim"), **change)
    with pytest.raises(ValueError, match=message):
        read_bed(bed).matched(model.names, model.variants)
