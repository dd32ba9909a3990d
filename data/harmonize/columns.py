"""Which column of a sample table holds which harmonized field."""

import re
from dataclasses import asdict, dataclass, field, replace

import pandas as pd

from data.errors import InputError, listed
from data.readers.text import normalized

PURITY_MEASURES = ("purity", "tumou?r purity", "cpe", "absolute", "estimate", "lump", "ihc")

# Patterns for a column's name in lower-case words, the most trusted first.
COLUMN_NAMES = {
    "patient": (r"(bcr )?patient( id| barcode| number)?|case( submitter)? id|subject( id)?",),
    "tissue": (r"(sample|tissue) type( samples)?", r"tissue|source( name)?( ch1)?"),
    "histology": (
        r"(characteristics tag )?histology( type)?|diagnosis|pathology|cancer type detailed",
        r"project( id)?|cancer type|type",
        r"histologic(al)? (sub)?type|primary diagnosis( diagnoses)?|cell type|tumou?r type",
        r"label|class|disease( state)?",
    ),
    "specimen": (r"specimen( type)?|preservation( method)?",),
    "stage": (
        r"(ajcc )?(pathologic(al)? |uicc |final pat(ient)? )?(tumou?r )?stage( diagnoses| group)?",
    ),
    "age": (
        r"age( \w+ years| years)?",
        r"age at (initial pathologic )?(diagnosis|surgery|index)( demographic)?",
    ),
    "sex": (r"(characteristics tag )?(sex|gender)( demographic)?",),
    "treatment": (r"treatment|(had )?adjuvant( \w+)?|post surgical treatment",),
    "purity": PURITY_MEASURES,
    "os_months": (
        r"(os|(overall )?surv(ival)?)( time)?( in)? (months?|days?|years?)",
        r"(os|(overall )?survival) time",
        r"follow ?up( time)?( in)?( months?| days?| years?)?|os|(overall )?survival|time",
    ),
    "os_event": (
        r"os (event|status|ind)|os|dead|death|died",
        r"(vital|survival|overall survival) status( demographic)?|osbin|event|status"
        r"|(survival )?status .*dead.*",
    ),
}
ANSWERS_ABOUT = {"histology": "histology", "os_months": "time_unit", "os_event": "event"}
FIELD_SYNONYMS = {"time": "os_months", "os_time": "os_months", "event": "os_event"}


@dataclass(frozen=True)
class Choices:
    """The user's answers to what a sample table does not settle."""

    columns: dict[str, str] = field(default_factory=dict)  # "" leaves a field empty.
    labels: dict[str, str] = field(default_factory=dict)
    histology: str | None = None
    specimen: str | None = None
    time_unit: str | None = None
    event: str | None = None

    def __or__(self, later: "Choices") -> "Choices":
        """These choices, changed by later ones."""
        before, columns = chosen_columns(self), chosen_columns(later)
        moved = [name for name, column in columns.items() if column != before.get(name)]
        # An answer about a field's old column says nothing of its new one.
        changed: dict = {ANSWERS_ABOUT[name]: None for name in moved if name in ANSWERS_ABOUT}
        changed |= {name: value for name, value in asdict(later).items() if value}
        changed["columns"] = before | columns
        changed["labels"] = ({} if "histology" in moved else self.labels) | later.labels
        return replace(self, **changed)


def field_title(name: str) -> str:
    return {"os_months": "Survival time", "os_event": "Death"}.get(name, name.capitalize())


def words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", normalized("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def columns_named(patterns: tuple[str, ...], columns: pd.Index) -> list[str]:
    named = [(column, words(column)) for column in columns]
    return [c for pattern in map(re.compile, patterns) for c, n in named if pattern.fullmatch(n)]


def find_column(name: str, columns: pd.Index) -> str:
    """The column that a user named, in any letter case."""
    if name in columns:
        return name
    for column in columns:
        if words(column) == words(name):
            return column
    raise InputError(
        f"There is no column {name!r}. The columns are {listed(columns, 12) or 'none'}."
    )


def chosen_columns(choices: Choices) -> dict[str, str]:
    chosen = {FIELD_SYNONYMS.get(f.lower(), f.lower()): c for f, c in choices.columns.items()}
    if unknown := chosen.keys() - COLUMN_NAMES.keys():
        raise InputError(f"Unknown field {listed(unknown)}. Choose from {', '.join(COLUMN_NAMES)}.")
    return chosen
