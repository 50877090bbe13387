"""Gives a column of text its type: numbers, or categories with one spelling each."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from linkagelab.data.columns import MAX_CATEGORIES
from linkagelab.data.files.cells import CURRENCY, MISSING, Cells
from linkagelab.data.files.layout import Sheet
from linkagelab.data.wording import listed
from linkagelab.kernels.jit import routine
from linkagelab.wording import counted

FEW_VALUES = 12  # up to this many distinct numbers or dates serve well as categories
_ANSWERS = {"no", "ok", "ja", "si", "y", "n", "m", "f", "t"}  # short, yet no symbols
_LONG = 50  # characters
_NARROW = {0xFF01 + i: 0x21 + i for i in range(94)}  # full-width forms of ASCII


def decimal_mark(sheet: Sheet) -> str | None:
    """The mark that the file's numbers show, for columns such as 1,234 that fit both."""
    marks = set()
    for cells in sheet.columns.values():
        if cells.point.tobytes() != cells.comma.tobytes() and not _has_lists(sheet, cells):
            fitting = _fitting_marks(cells, (cells.counts > 0) & ~cells.no_number)
            marks |= set(fitting) if len(fitting) == 1 else set()
    return marks.pop() if len(marks) == 1 else None


def _has_lists(sheet: Sheet, cells: Cells) -> bool:
    """Whether cells such as 1,3 are the boxes ticked in a survey, and not decimals."""
    held = (cells.counts > 0) & ~cells.no_number
    if not np.isnan(cells.point[held]).any():
        return False
    lists = [word.replace(", ", ",").split(",") for word in cells.spelled(held)]
    boxes = set(map(str, range(1, 21)))
    if not all(len(boxes.intersection(ticked)) == len(ticked) for ticked in lists):
        return False
    later = {box for ticked in lists for box in ticked[1:]}
    if max(map(len, lists)) > 2 or ("10" in later and min(map(len, later)) == 1):
        return True
    return sheet.separator != ";" and later != {"5"} and 2 * len(lists) <= len(cells.codes)


def _has_versions(cells: Cells, numbers: np.ndarray) -> bool:
    """Whether 1.1 and 1.10 are both among labels that count on after the mark, up to 29."""
    if numbers.sum() > 200 or len(set(cells.number[numbers].tolist())) == numbers.sum():
        return False
    words = cells.spelled(numbers)
    are_labels = all(re.fullmatch(r"\d+([.,][12]?\d)?", word) for word in words)
    return are_labels and any(f"{word}0" in words for word in words if not word.isdigit())


def _fitting_marks(cells: Cells, words: np.ndarray) -> dict[str, np.ndarray]:
    readings = {".": cells.point, ",": cells.comma}
    return {mark: read for mark, read in readings.items() if not np.isnan(read[words]).any()}


def whole_numbers(sheet: Sheet, names: Iterable[str]) -> list[pd.DataFrame]:
    """The columns of a few whole numbers, such as genotypes: those without gaps, and those with.

    They leave nothing to judge and fill wide tables, so they are written straight into one array.
    """
    groups: list[dict[str, Cells]] = [{}, {}, {}]
    for name in names:
        c = sheet.columns[name]
        groups[_wholeness(c.codes, c.point, c.comma, c.is_code | c.is_money, c.missing)][name] = c
    frames = []
    for group, dtype in zip(groups, (np.int64, float), strict=False):
        block = np.empty((len(group), len(sheet.rows)), dtype)
        with np.errstate(invalid="ignore"):  # a word that no row holds, such as the column's name
            for numbers, cells in zip(block, group.values(), strict=True):
                cells.point.astype(dtype).take(cells.codes, out=numbers, mode="clip")
        frames.append(pd.DataFrame(block.T, columns=list(group), copy=False))
    return frames


@routine
def _wholeness(
    codes: np.ndarray, point: np.ndarray, comma: np.ndarray, is_code: np.ndarray, gap: np.ndarray
) -> int:
    """0 if the rows hold a few whole numbers, 1 if some are missing besides, and else 2."""
    if len(point) > 64:  # the words held are the bits of one number
        return 2
    held = np.uint64(0)
    for row in range(len(codes)):
        held |= np.uint64(1) << np.uint64(codes[row])
    numbers = gaps = 0
    for word in range(len(point)):
        if held >> np.uint64(word) & np.uint64(1):
            is_whole = point[word] == comma[word] == np.rint(point[word]) and not is_code[word]
            if not (gap[word] or (is_whole and abs(point[word]) < 2**53)):
                return 2
            numbers, gaps = numbers + is_whole, gaps | gap[word]
    return gaps if numbers else 2


def holds_numbers(sheet: Sheet, name: str, decimal: str | None) -> bool:
    """A few words among many distinct numbers could be typos or codes: that is an error."""
    cells = sheet.columns[name]
    counts = cells.counts * ~cells.no_number
    numbers, text = (counts > 0) & cells.is_number, (counts > 0) & ~cells.is_number
    if not numbers.any() or (numbers & cells.is_code).any():
        return False
    if _has_versions(cells, numbers) or (decimal != "," and _has_lists(sheet, cells)):
        sheet.notes.append(f"{name!r} is read as lists or labels. If not, declare it numeric.")
        return False
    signs = set(re.findall(CURRENCY, "".join(cells.spelled(numbers & cells.is_money))))
    if len(signs) > 1 and not text.any():
        raise ValueError(
            f"column {name!r} mixes the currencies {listed(sorted(signs))}. Convert them to one, "
            "or declare the column numeric or nominal."
        )
    many, words = numbers.sum() > FEW_VALUES, counts[text].sum()
    if many and words and (words <= 0.25 * counts.sum() or text.sum() == 1):
        raise ValueError(
            f"column {name!r} holds numbers, but {sheet.first(name, text)}. Correct it, name it "
            "as missing (--missing), or declare the column numeric or nominal."
        )
    if words == 1 or (many and words):
        sheet.notes.append(f"{name!r} is read as categories: {sheet.first(name, text)}.")
    return not text.any()


def as_numbers(sheet: Sheet, name: str, decimal: str | None) -> np.ndarray:
    """Integers if all are whole and present. Text becomes missing."""
    cells = sheet.columns[name]
    used = cells.counts > 0
    if (text := used & ~cells.is_number & ~cells.missing).any():
        sheet.notes.append(
            f"In the numeric column {name!r}, text in {counted(text[cells.codes].sum(), 'cell')} "
            f"is read as missing: {sheet.first(name, text)}."
        )
    used &= cells.is_number
    readings = _fitting_marks(cells, used)
    if not readings:
        raise ValueError(
            f"column {name!r} mixes decimal marks: "
            f"{sheet.first(name, used & np.isnan(cells.comma))} and "
            f"{sheet.first(name, used & np.isnan(cells.point))}. Use one of them."
        )
    unsure = used & (cells.point != cells.comma)
    if len(readings) == 2 and not decimal and unsure.any() and "," in cells.spelled(unsure)[0]:
        decimal = {",": ".", ";": ","}.get(sheet.separator)
        if not decimal:
            raise ValueError(
                f"in column {name!r}, {sheet.first(name, unsure)}, and its comma could mark "
                "decimals or thousands. Save the numbers with a decimal point alone."
            )
    numbers = readings.get(decimal or ".", next(iter(readings.values())))
    held = numbers[cells.counts > 0]
    if (np.abs(held) < 2**53).all() and (held == np.rint(held)).all():
        numbers = np.where(used, numbers, 0).astype(np.int64)
    return numbers.take(cells.codes)


def as_categories(sheet: Sheet, name: str, exact: bool) -> pd.api.extensions.ExtensionArray:
    """Unless `exact`, spellings such as 'Yes', 'yes' and 'YES' become the most frequent one."""
    cells = sheet.columns[name]
    words = [unicodedata.normalize("NFC", word) for word in cells.spelled(~cells.missing)]
    if exact or len(words) > MAX_CATEGORIES:
        return _column(cells, ~cells.missing, words)
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    counts = cells.counts[~cells.missing & (cells.counts > 0)].tolist()
    for word, count in sorted(zip(words, counts, strict=True)):
        spellings[_key(word)][word] += count
    varied = [twins for twins in spellings.values() if len(twins) > 1]
    alone = sum(key != key.upper() for key in spellings) == 1
    if any(_case_matters(twins, alone) for twins in varied):
        sheet.notes.append(f"In {name!r}, letter case tells values apart: {listed(words)}.")
    elif varied:
        usual = {word: twins.most_common(1)[0][0] for twins in varied for word in twins}
        pairs = [f"{word!r} as {other!r}" for word, other in usual.items() if word != other]
        more = ", and more alike" * (len(pairs) > 5)
        sheet.notes.append(f"In {name!r}, read {', '.join(pairs[:5])}{more}.")
        words = [usual.get(word, word) for word in words]
    return _column(cells, ~cells.missing, words)


def _key(word: str, form: Literal["NFC", "NFKC"] = "NFC") -> str:
    """The same for spellings that differ in case, width, spacing or a closing full stop."""
    key = " ".join(unicodedata.normalize(form, word).translate(_NARROW).casefold().split())
    return key.removesuffix(".") or key


def _case_matters(twins: Mapping[str, int], alone: bool) -> bool:
    """For one value's spellings and their counts. `alone`: the column has no other word."""
    runs = [re.findall(r"[^\W\d_]+", word.translate(_NARROW)) for word in twins]
    letters = "".join(runs[0]).lower()
    if len(set(map(tuple, runs))) == 1 or (letters in _ANSWERS and not alone):
        return False
    for run in chain(*runs):
        is_plain = run in (run.lower(), run.upper(), run.capitalize())
        if not is_plain and not re.search("[a-z]{4}|[A-Z]{4}", run):  # mW, DcE; not McDonald
            return True
    if all(len(run) <= 2 for run in runs[0]) and re.search("[A-Z][a-z]", " ".join(twins)):
        return True  # Co and CO, Aa and AA
    is_allele = len(letters) == 1 or letters[::2] == letters[1::2]
    return is_allele and (alone or 4 * min(twins.values()) >= max(twins.values()))


def _column(
    cells: Cells, flagged: np.ndarray, words: list[str]
) -> pd.api.extensions.ExtensionArray:
    """The rows as text, given a new spelling for each flagged word. The others are missing."""
    spelled = np.full(len(flagged), None, object)
    spelled[flagged & (cells.counts > 0)] = words
    if max(map(len, words), default=0) > _LONG:  # Arrow would copy a long text for every row
        return pd.array(spelled.take(cells.codes), pd.StringDtype("python", np.nan))
    return pd.array(pa.array(spelled, pa.large_string()).take(cells.codes), dtype="str")


def na_among_words(sheet: Sheet, name: str) -> bool:
    """Whether `NA` is read as missing where it could be a category, such as North America."""
    cells = sheet.columns[name]
    has_words = (cells.counts * ~cells.missing * ~cells.is_number).any()
    return bool(has_words) and "NA" in cells.spelled(cells.missing) and "NA" not in sheet.missing


def as_known(
    sheet: Sheet, name: str, levels: Sequence[str], keeps_case: bool
) -> pd.api.extensions.ExtensionArray:
    """Categories in the spelling that training used; new ones stay as they are."""
    cells, known = sheet.columns[name], set(levels)
    form: Literal["NFC", "NFKC"] = "NFC" if keeps_case else "NFKC"
    alike: defaultdict[str | float, list[str]] = defaultdict(list)
    for level in levels:  # by number too, since a spreadsheet turns the code 007 into 7
        is_number = re.fullmatch(r"-?\d{1,15}(\.\d+)?", level)
        alike[float(level) if is_number else _key(level, form)].append(level)
    held = (cells.counts > 0) & (~cells.missing | cells.spelling(known.intersection(MISSING)))
    words = []
    for word, number in zip(cells.spelled(held), cells.number[held].tolist(), strict=True):
        twins = [] if word in known else alike.get(_key(word, form)) or alike.get(number, [])
        if len(twins) == 1 and not (keeps_case and _case_matters({word: 0, twins[0]: 1}, False)):
            word = twins[0]
        words.append(word)
    if new := sorted(set(words) - known):
        sheet.notes.append(f"{name!r} has values not seen in training: {listed(new)}.")
    return _column(cells, held, words)
