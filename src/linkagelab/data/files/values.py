"""Gives a column of text its type: numbers, or categories with one spelling each."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from linkagelab.data.columns import MAX_CATEGORIES
from linkagelab.data.files.cells import Cells
from linkagelab.data.files.layout import Sheet
from linkagelab.data.wording import listed, name_key
from linkagelab.wording import counted

FEW_VALUES = 12  # up to this many distinct numbers or dates serve well as categories
_NEVER_ALLELES = {"no", "ok", "ja", "y", "n", "m", "f", "k"}
_CODE = r"^(0\d+|\d{16,})$"  # a number would lose its leading zeros or its last digits


def decimal_mark(sheet: Sheet) -> str | None:
    """The mark that the file's numbers show, for columns such as 1,234 that fit both."""
    marks = set()
    for cells in sheet.columns.values():
        if cells.point.tobytes() != cells.comma.tobytes():
            used = (cells.counts > 0) & ~cells.no_number
            fitting = _fitting_marks(cells, used)
            marks |= set(fitting) if len(fitting) == 1 else set()
    return marks.pop() if len(marks) == 1 else None


def _fitting_marks(cells: Cells, words: np.ndarray) -> dict[str, np.ndarray]:
    readings = {".": cells.point, ",": cells.comma}
    return {mark: read for mark, read in readings.items() if not np.isnan(read[words]).any()}


def holds_numbers(sheet: Sheet, name: str) -> bool:
    """A few words among many distinct numbers could be typos or codes: that is an error."""
    cells = sheet.columns[name]
    counts = cells.counts * ~cells.no_number
    numbers, text = (counts > 0) & cells.is_number, (counts > 0) & ~cells.is_number
    if name in sheet.nominal or not numbers.any():
        return False
    whole = numbers & (cells.point == cells.comma)
    if _has_codes(cells, whole):
        return False
    many, words = numbers.sum() > FEW_VALUES, counts[text].sum()
    if many and words and (words <= 0.25 * counts.sum() or text.sum() == 1):
        raise ValueError(
            f"column {name!r} holds numbers, but {_first(sheet, name, text)}. Correct it, or "
            "declare the column numeric (text is then missing) or nominal."
        )
    if words == 1 or (many and words):
        sheet.notes.append(f"{name!r} is read as categories: {_first(sheet, name, text)}.")
    return not text.any()


def require_numbers(sheet: Sheet, name: str) -> None:
    cells = sheet.columns[name]
    if (text := (cells.counts > 0) & ~cells.no_number & ~cells.is_number).any():
        raise ValueError(
            f"column {name!r} held numbers in training, but {_first(sheet, name, text)}."
        )


def _has_codes(cells: Cells, whole: np.ndarray) -> bool:
    lengths = pc.binary_length(cells.words).to_numpy()
    suspects = whole & (lengths > 1) & ((lengths > 15) | (cells.point < 10.0 ** (lengths - 1)))
    if not suspects.any():
        return False
    return pc.any(pc.match_substring_regex(cells.words.filter(suspects), _CODE)).as_py()


def _first(sheet: Sheet, name: str, words: np.ndarray) -> str:
    cells = sheet.columns[name]
    row = int(words[cells.codes].argmax())
    return f"row {sheet.rows[row]} has {cells.text(row)!r}"


def as_numbers(sheet: Sheet, name: str, decimal: str | None) -> np.ndarray:
    """Integers if all are whole and present. Text becomes missing."""
    cells = sheet.columns[name]
    used = cells.counts > 0
    if (text := used & ~cells.is_number & ~cells.missing).any():
        sheet.notes.append(
            f"In the numeric column {name!r}, text in {counted(text[cells.codes].sum(), 'cell')} "
            f"is read as missing: {_first(sheet, name, text)}."
        )
    used &= cells.is_number
    readings = _fitting_marks(cells, used)
    if not readings:
        raise ValueError(
            f"column {name!r} mixes decimal marks: "
            f"{_first(sheet, name, used & np.isnan(cells.comma))} and "
            f"{_first(sheet, name, used & np.isnan(cells.point))}. Use one of them."
        )
    if len(readings) == 2 and (unsure := used & (cells.point != cells.comma)).any():
        decimal = decimal or _customary_mark(sheet, name, unsure)
    numbers = readings.get(decimal or ".", next(iter(readings.values())))
    held = numbers[cells.counts > 0]
    if (np.abs(held) < 2**53).all() and (held == np.rint(held)).all():
        numbers = np.where(used, numbers, 0).astype(np.int64)
    return numbers.take(cells.codes)


def _customary_mark(sheet: Sheet, name: str, unsure: np.ndarray) -> str:
    cells = sheet.columns[name]
    if "," not in cells.words[unsure.argmax()].as_py() or sheet.separator == ",":
        return "."
    if sheet.separator == ";":
        return ","
    raise ValueError(
        f"in column {name!r}, {_first(sheet, name, unsure)}, and its comma could mark decimals or "
        "thousands. Save the numbers with a decimal point and no thousands separator."
    )


def as_categories(sheet: Sheet, name: str, exact: bool) -> pd.api.extensions.ExtensionArray:
    """Unless `exact`, spellings such as 'Yes', 'yes' and 'YES' become the most frequent one."""
    cells = sheet.columns[name]
    counts = cells.counts * ~cells.missing
    used = np.flatnonzero(counts)
    words = pc.utf8_normalize(cells.words.take(used), "NFC").to_pylist()
    if not exact and len(words) <= MAX_CATEGORIES:
        if respelled := _respellings(words, counts[used].tolist()):
            pairs = [f"{word!r} as {usual!r}" for word, usual in list(respelled.items())[:5]]
            more = ", and more alike" if len(respelled) > 5 else ""
            sheet.notes.append(f"In {name!r}, read {', '.join(pairs)}{more}.")
            words = [respelled.get(word, word) for word in words]
        elif len(set(map(str.lower, words))) < len(set(words)):
            sheet.notes.append(f"In {name!r}, letter case tells values apart: {listed(words)}.")
    spelled = np.full(len(counts), None, object)
    spelled[used] = words
    return pd.array(pa.array(spelled, pa.large_string()).take(cells.codes), dtype="str")


def na_among_words(sheet: Sheet, name: str) -> bool:
    """Whether `NA` is read as missing where it could be a category, such as North America."""
    cells = sheet.columns[name]
    held = cells.counts > 0
    words = held & ~cells.missing & ~cells.is_number
    return bool(words.any() and (held & cells.missing & cells.spelling(["NA"])).any())


def _respellings(words: list[str], counts: list[int]) -> dict[str, str]:
    frequency: Counter[str] = Counter()
    for word, count in sorted(zip(words, counts, strict=True)):
        frequency[word] += count
    folded = {word.lower() for word in words if len(word) <= 2 and word.isalpha()}
    usual: dict[str, str] = {}
    commonest: dict[str, str] = {}
    respelled = {}
    for word, _ in frequency.most_common():
        twin = commonest.setdefault(word.lower(), word)
        is_rare = 4 * frequency[word] < frequency[twin]
        mistyped = len(folded) > 1 and _case_is_a_slip(word, is_rare, folded)
        respelled[word] = usual.setdefault(_word_key(twin if mistyped else word), word)
    return {word: spelling for word, spelling in respelled.items() if word != spelling}


def _case_is_a_slip(word: str, is_rare: bool, folded: set[str]) -> bool:
    """For short codes in a column of several: us for US, a rare b for B, t for T beside F."""
    if len(word) == 1:
        return is_rare or folded == {"t", "f"}
    return len(word) == 2 and word.isalpha() and word[0].lower() != word[1].lower()


def _word_key(word: str) -> str:
    """Case is kept where it can carry the meaning, as in the genotypes AA, Aa and aaBb."""
    word = unicodedata.normalize("NFKC", word)
    key = name_key(word).removesuffix(".") or word
    if re.fullmatch(r"[+-]?[1-9]\d*\.0+|0\.0+", key):
        return key.partition(".")[0]
    letters = re.sub(r"[\W\d_]", "", key)
    is_genotype = letters[::2] == letters[1::2] or len(set(letters)) == 1
    if word.isascii() and (is_genotype or len(letters) < 3) and letters not in _NEVER_ALLELES:
        return " ".join(word.split()).removesuffix(".") or word
    return key


def as_known(sheet: Sheet, name: str, levels: Sequence[str]) -> pd.api.extensions.ExtensionArray:
    """Categories in the spelling that training used; new ones stay as they are."""
    cells = sheet.columns[name]
    known = set(levels)
    by_key = {_word_key(level): level for level in reversed(levels)}
    folded = {name_key(level): level for level in levels}
    if len(folded) < len(levels):
        folded = {}
    by_number = _levels_by_number(levels)
    numbers = np.where(np.isnan(cells.point), cells.comma, cells.point)
    used = np.flatnonzero(cells.counts)
    spelled = np.full(len(cells.words), None, object)
    for i, word in zip(used, cells.words.take(used).to_pylist(), strict=True):
        if word in known:
            spelled[i] = word
        elif not cells.missing[i]:
            spelled[i] = (
                by_key.get(_word_key(word))
                or folded.get(name_key(word))
                or by_number.get(numbers[i], word)
            )
    if new := sorted(set(spelled) - known - {None}):
        sheet.notes.append(f"{name!r} has values not seen in training: {listed(new)}.")
    return pd.array(pa.array(spelled, pa.large_string()).take(cells.codes), dtype="str")


def _levels_by_number(levels: Sequence[str]) -> dict[float, str]:
    """A spreadsheet turns the code 007 into 7. Numbers that fit two levels are left out."""
    spelled = [level for level in levels if re.fullmatch(r"-?\d{1,15}(\.\d+)?", level)]
    uses = Counter(map(float, spelled))
    return {float(level): level for level in spelled if uses[float(level)] == 1}
