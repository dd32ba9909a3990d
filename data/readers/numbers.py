"""Numbers as people write them: decimal commas, thousands marks, many spellings of missing."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from data.errors import InputError
from data.readers.text import MISSING, normalized

NO_AMPLIFICATION = "undetermined"  # An infinite Ct.
NUMBER = re.compile(
    r"[-+−]?(?:[\d.,][\d.,' \xa0\u202f]*(?:e[-+]?\d+)?|inf(?:inity)?|undetermined)", re.I
)
# Replacing these in one long text is much faster than cleaning each cell.
CLEAN_UP = {" ": "", "\xa0": "", "\u202f": "", "'": "", "−": "-", NO_AMPLIFICATION: "inf"}
NULLS = [spelling.replace(" ", "").replace("'", "") for spelling in MISSING]
# With fewer cells, a run of values such as 1.234 may be chance.
ENOUGH_CELLS = 50


class NotANumberError(ValueError):
    """At least one cell is neither a number nor a spelling of missing."""


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell.strip()))


def parse_numbers(text: str, source: str, kind: type = np.float32) -> np.ndarray:
    """Parse one cell a line. Missing cells become NaN."""
    text = text.lower()
    for mark, replacement in CLEAN_UP.items():
        text = text.replace(mark, replacement)
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader((_with_decimal_points(text, source) + "\n").encode()),
            pyarrow.csv.ReadOptions(column_names=["value"]),
            pyarrow.csv.ParseOptions(delimiter="\x1f", quote_char=False, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types={"value": pa.from_numpy_dtype(kind)}, null_values=NULLS
            ),
        )
    except pa.ArrowInvalid as error:
        raise NotANumberError from error
    return table["value"].to_numpy()


def as_numbers(cells: pd.Series) -> pd.Series:
    """A column of text as numbers; NaN where a cell is no number."""
    cells = cells.map(lambda cell: normalized("NFKC", cell), na_action="ignore")
    usable = cells.map(lambda cell: isinstance(cell, str) and is_number(cell)).astype(bool)
    numbers = pd.Series(np.nan, index=cells.index)
    if usable.any():
        try:
            numbers[usable] = parse_numbers("\n".join(cells[usable]), str(cells.name), np.float64)
        except NotANumberError:
            return pd.to_numeric(cells, errors="coerce")
    return numbers


def _with_decimal_points(text: str, source: str) -> str:
    comma, point = (_can_group_thousands(text, mark) for mark in ",.")
    if "," in text and not comma:
        return text.replace(".", "").replace(",", ".") if point else text.replace(",", ".")
    if comma and "." in text and not point:
        return text.replace(",", "")
    if comma:
        return text.replace(",", "" if _groups_thousands(text, ",", source) else ".")
    if point and _groups_thousands(text, ".", source):
        return text.replace(".", "")
    return text


def _can_group_thousands(text: str, mark: str) -> bool:
    """Whether the mark occurs, and only ever where a thousands mark could stand."""
    if mark not in text or mark not in (text := text.replace("n.a.", "")):
        return False
    escaped = re.escape(mark)
    misplaced = rf"{escaped}(?!\d{{3}}(?![\de]))|(?<![\d.,])(?:0|\d{{4,}})?{escaped}"
    return not re.search(misplaced, text)


def _groups_thousands(text: str, mark: str, source: str) -> bool:
    """Settle whether 1,234 is above one thousand, when every marked cell has that shape."""
    escaped = re.escape(mark)
    if re.search(rf"{escaped}\d{{3}}{escaped}", text):
        return True
    if re.search(r"(?m)^-?\d{4,}$", text):
        return False
    many = text.count(mark) >= ENOUGH_CELLS
    has_unmarked = bool(re.search(r"(?m)^-?[1-9]\d*$", text))
    if (many and not has_unmarked) or (mark == "." and not many):
        return False
    example = next(cell for cell in text.split("\n") if mark in cell and cell != "n.a.")[:60]
    raise InputError(
        f"{source}: {example} may have a decimal mark or a thousands mark. "
        "Save the file with decimal points and no thousands marks."
    )
