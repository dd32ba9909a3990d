"""Read one column of text as one harmonized field.

A reader returns the values, with None or NaN for a cell that it cannot read. It raises
`WrongColumnError` if the column cannot be this field, and `UnsettledError` if the user must choose.
"""

import re
from collections.abc import Callable

import pandas as pd

from data.errors import InputError, listed
from data.harmonize.barcodes import parse_barcode
from data.harmonize.columns import Choices, words
from data.harmonize.labels import NORMAL, read_labels, recognize
from data.readers.numbers import as_numbers

MONTHS_IN = {"days": 1 / 30.4375, "months": 1.0, "years": 12.0}
STAGES = ("I", "II", "III", "IV")
SURGERY_ONLY = "surgery only"
SPECIMENS = {
    "FFPE": r"ffpe|formalin|paraffin",
    "biopsy": r"biops|aspirat|\bfna\b",
    "frozen": r"frozen",
    "cell": r"\bcells?\b",
}
VITAL_STATUS = {1.0: r"\b(dead|deceased|died|death)\b|^d$", 0.0: r"\b(alive|living|censored)\b|^a$"}
DEATH_CODE = re.compile(r"(\d)\s*=\W*de(?:ad|ath|ceased)|de(?:ad|ath|ceased)\W*=\s*(\d)", re.I)
YES_NO = {1.0: r"^(1( 0)?|yes|y|true|t)$", 0.0: r"^(0( 0)?|no|n|false|f)$"}


class WrongColumnError(InputError):
    """The column's values cannot be this field."""


class UnsettledError(InputError):
    """The column is this field, but the file does not say how to read it."""


def _by_pattern(cells: pd.Series, patterns: dict) -> pd.Series:
    def read(cell: str) -> object:
        return next((value for value, p in patterns.items() if re.search(p, words(cell))), None)

    return cells.map({cell: read(cell) for cell in cells.dropna().unique()})


def _wrong(cells: pd.Series, expected: str) -> WrongColumnError:
    return WrongColumnError(
        f"Column {cells.name!r} cannot be {expected}: it holds {listed(cells.dropna())}."
    )


def _patient(cells: pd.Series, _: Choices) -> pd.Series:
    return cells


def _tissue(cells: pd.Series, _: Choices) -> pd.Series:
    kinds = {
        "recurrence": r"recurren",
        "metastasis": r"metasta",
        "tumour": r"tumou?r|cancer|carcinoma|primary|^t$",
        NORMAL: r"^n$",
    }
    is_normal = cells.map(recognize, na_action="ignore") == NORMAL
    return _by_pattern(cells, kinds).astype(object).mask(is_normal, NORMAL)


def _histology(cells: pd.Series, choices: Choices) -> pd.Series:
    return cells.map(read_labels(cells.dropna().unique(), choices.labels))


def read_specimen(cells: pd.Series, _: Choices) -> pd.Series:
    return _by_pattern(cells, SPECIMENS)


def _stage(cells: pd.Series, _: Choices) -> pd.Series:
    if as_numbers(cells).max() > 4:
        raise _wrong(cells, "stages I to IV")
    patterns = {
        stage: rf"^(stage ?)?p?({stage.lower()}|{number}( 0)?)( ?[abc]\d?)?$"
        for number, stage in enumerate(STAGES, start=1)
    }
    return _by_pattern(cells, patterns)


def _age(cells: pd.Series, _: Choices) -> pd.Series:
    years = as_numbers(cells.str.replace(r"(?i)(years?|yrs?|y)$", "", regex=True))
    if years.notna().any() and years.median() > 120:
        raise _wrong(cells, "ages in years")
    return years.where(years.between(0, 120))


def _sex(cells: pd.Series, _: Choices) -> pd.Series:
    return _by_pattern(cells, {"female": r"^(f|female|woman)$", "male": r"^(m|male|man)$"})


def _treatment(cells: pd.Series, _: Choices) -> pd.Series:
    kinds = {SURGERY_ONLY: r"^(surgery( only| alone)?|obs|observation)$"}
    if "adjuvant" in words(str(cells.name)):
        kinds = {SURGERY_ONLY: YES_NO[0.0], "adjuvant": YES_NO[1.0]}
    else:
        kinds["adjuvant"] = r"^act$|^adjuvant|chemo|radi"
    return _by_pattern(cells, kinds)


def read_purity(cells: pd.Series, _: Choices) -> pd.Series:
    share = as_numbers(cells.str.rstrip("% "))
    if share.max() > 100 or share.min() < 0:
        raise _wrong(cells, "a tumour purity")
    has_sign = cells.str.contains("%", na=False)
    return share.mask(has_sign | (share[~has_sign].max() > 1), share / 100)


def _os_months(cells: pd.Series, choices: Choices) -> pd.Series:
    time = as_numbers(cells)
    if time.isna().all() or time.dropna().isin([0, 1]).all():
        raise _wrong(cells, "survival times")
    name = words(str(cells.name))
    unit = choices.time_unit or next((unit for unit in MONTHS_IN if unit[:-1] in name), None)
    # TCGA gives days, and nobody is followed for 1,000 months.
    if unit is None and (time.max() > 1000 or all(map(parse_barcode, cells.index))):
        unit = "days"
    if unit is None:
        raise UnsettledError(
            f"column {cells.name!r} (up to {time.max():g}) names no unit. "
            "Give --time-unit days, months or years."
        )
    return time.where(time >= 0) * MONTHS_IN[unit]


def _os_event(cells: pd.Series, choices: Choices) -> pd.Series:
    status = _by_pattern(cells, VITAL_STATUS).astype(float)
    if choices.event is None and status.notna().any():
        return status
    values = cells.map(words, na_action="ignore").replace(r"^(\d) 0$", r"\1", regex=True)
    if values.nunique() > 2:
        raise _wrong(cells, "the event, which has two values")
    if choices.event is None and (stated := DEATH_CODE.search(str(cells.name))):
        return (values == (stated[1] or stated[2])).astype(float).where(values.notna())
    if choices.event is not None:
        died = values == words(choices.event)
        if not died.any():
            raise InputError(
                f"--event {choices.event} is not in column {cells.name!r}, "
                f"which holds {listed(cells.dropna())}."
            )
        return died.astype(float).where(values.notna())
    flags = _by_pattern(cells, YES_NO).astype(float)
    name_means_death = re.search(r"event$|dead$|death$|died$|^os( ind)?$", words(str(cells.name)))
    if name_means_death and flags.count() == cells.count():
        return flags
    raise UnsettledError(
        f"column {cells.name!r} holds {listed(cells.dropna())} and does not say which means death. "
        "Give the value that means death with --event."
    )


READERS: dict[str, Callable[[pd.Series, Choices], pd.Series]] = {
    "patient": _patient,
    "tissue": _tissue,
    "histology": _histology,
    "specimen": read_specimen,
    "stage": _stage,
    "age": _age,
    "sex": _sex,
    "treatment": _treatment,
    "purity": read_purity,
    "os_months": _os_months,
    "os_event": _os_event,
}
