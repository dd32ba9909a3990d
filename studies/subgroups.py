"""Which tumours a question is about: a filter such as `stage=I|II; age>65; group=Smokers`."""

import operator
import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

import numpy as np
import pandas as pd

from data import saved
from data.cohort import Cohort
from data.errors import InputError, listed
from data.histology import NO_CALL, in_order
from data.readers.numbers import as_numbers
from data.signatures import Signature, find_signature
from studies.comparison import compared
from studies.memory import remembered
from studies.selection import CLINICAL, Selection, column_values, largest_first, stacked, tumours

COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
CONDITION = re.compile(r"([^<>=!]+)(!=|<=|>=|=|<|>)(.+)", re.S)
MOST_CONDITIONS = 20

# Each cohort's name with the name of one of its samples.
Members = frozenset[tuple[str, str]]


def _escaped(text: str) -> str:
    return re.sub(r"[;|<>=!]|%(?=[0-9a-fA-F]{2})", lambda found: quote(found[0]), text)


@dataclass(frozen=True)
class Condition:
    column: str
    relation: str
    values: tuple[str, ...]
    members: Members | None = field(default=None, repr=False)  # Those of a saved group.

    def __str__(self) -> str:
        return _escaped(self.column) + self.relation + "|".join(map(_escaped, self.values))

    @property
    def in_words(self) -> str:
        relation = {"=": "is", "!=": "is not", "<=": "≤", ">=": "≥"}.get(self.relation)
        return f"{self.column} {relation or self.relation} {' or '.join(self.values)}"

    def holds(self, cells: pd.Series) -> np.ndarray:
        """A tumour without a value meets no condition."""
        if self.relation in COMPARISONS:
            return COMPARISONS[self.relation](_numbers(cells), float(self.values[0])).to_numpy()
        listed_here = cells.astype(str).str.casefold().isin([v.casefold() for v in self.values])
        listed_here |= _numbers(cells).isin(as_numbers(pd.Series(self.values)).dropna())
        return (cells.notna() & (listed_here == (self.relation == "="))).to_numpy()


def _numbers(cells: pd.Series) -> pd.Series:
    return as_numbers(cells.astype(str)) if cells.dtype == object else cells


@dataclass(frozen=True)
class Subset:
    """A tumour's `type` is its label, or with `by_call` the signature's call."""

    conditions: tuple[Condition, ...] = ()
    signature: Signature | None = None
    by_call: bool = False

    @property
    def type_source(self) -> str:
        name = (self.signature or find_signature()).name
        return f"the call of {name}" if self.by_call else "the pathologist’s label"

    def uses(self, genes: tuple[int, ...]) -> bool:
        """Whether its types were decided by any of these genes."""
        return self.by_call and not set(genes).isdisjoint(
            (self.signature or find_signature()).genes
        )

    @property
    def in_words(self) -> str:
        return ", and ".join(condition.in_words for condition in self.conditions)


def written(conditions: tuple[Condition, ...] | list[Condition]) -> str:
    return "; ".join(map(str, conditions))


def parse_filter(text: str) -> tuple[Condition, ...]:
    parts = [part.strip() for part in text.split(";") if part.strip()]
    if len(parts) > MOST_CONDITIONS:
        raise InputError(f"A filter may have {MOST_CONDITIONS} conditions.")
    return tuple(map(_condition, parts))


def _condition(text: str) -> Condition:
    if not (found := CONDITION.fullmatch(text)):
        raise InputError(f"{text[:60]!r} is no condition. Write them as in “stage=I|II; age>65”.")
    column, relation = unquote(found[1].strip()), found[2]
    values = tuple(unquote(value.strip()) for value in found[3].split("|"))
    if relation in COMPARISONS and not re.fullmatch(r"-?(?:\d+(?:\.\d+)?|\.\d+)", found[3].strip()):
        raise InputError(f"{text[:60]!r} needs a number after {relation}, such as 65 or 0.5.")
    if column.lower() == "group" and relation not in COMPARISONS:
        groups = {name.casefold(): members for name, members in saved_groups().items()}
        if all(value.casefold() in groups for value in values):
            members = frozenset().union(*(groups[value.casefold()] for value in values))
            return Condition(column, relation, values, members)
    return Condition(column, relation, values)


def saved_groups() -> dict[str, Members]:
    return {
        record["name"]: frozenset(
            (cohort, sample) for cohort, samples in record["members"].items() for sample in samples
        )
        for record in saved.read_saved("group")[0]
    }


def save_group(name: str, samples: pd.DataFrame, origin: str) -> None:
    """`samples` has `cohort` and `sample`. The group keeps just these tumours."""
    if samples.empty:
        raise InputError("No tumour is chosen, so there is no group to save.")
    members = samples.groupby("cohort")["sample"].agg(list).to_dict()
    saved.save("group", {"name": name, "origin": origin, "members": members})


def values_of(cohort: Cohort, subset: Subset, column: str) -> pd.Series:
    """A column for the cohort's tumours; `call`, `label` and `type` are columns too."""
    names, kind = tumours(cohort).samples.index, column.lower()
    if kind == "call" or (kind == "type" and subset.by_call):
        calls = compared(cohort, subset.signature or find_signature()).samples["call"]
        return calls if kind == "call" else calls.where(calls != NO_CALL)
    return column_values(cohort, "histology" if kind in ("label", "type") else column)[names]


@remembered
def in_subset(cohort: Cohort, subset: Subset) -> Selection:
    """The tumours of a stored cohort that pass the filter, with their `type`."""
    everyone = tumours(cohort)
    chosen = Selection(
        everyone.samples.assign(type=values_of(cohort, subset, "type")), everyone.left_out
    )
    for condition in subset.conditions:
        names = chosen.samples.index
        if condition.members is not None:
            inside = np.array([(cohort.name, name) in condition.members for name in names], bool)
            chosen = chosen.keep(inside == (condition.relation == "="), "by the filter")
        elif (cells := optional_column(cohort, subset, condition.column)) is None:
            chosen = chosen.keep(np.zeros(len(names), bool), f"without {condition.column}")
        else:
            chosen = chosen.keep(condition.holds(cells[names]), "by the filter")
    return chosen


def optional_column(cohort: Cohort, subset: Subset, column: str) -> pd.Series | None:
    try:
        return values_of(cohort, subset, column)
    except InputError:
        return None


@remembered
def distinct_values(cohorts: tuple[Cohort, ...], subset: Subset, column: str) -> pd.Series:
    """A column over all cohorts that have it, as numbers if it holds many and nothing else."""
    found = [optional_column(cohort, subset, column) for cohort in cohorts]
    if all(cells is None for cells in found):
        if column.lower() == "group":
            raise InputError(f"There is no such group. Saved: {listed(saved_groups()) or 'none'}.")
        values_of(cohorts[0], subset, column)  # Raises, and names the columns.
    cells = pd.concat([cells.astype(object) for cells in found if cells is not None]).dropna()
    numbers = _numbers(cells)
    return numbers if numbers.notna().all() and numbers.nunique() > 8 else cells.astype(str)


def chosen_tumours(cohorts: tuple[Cohort, ...], subset: Subset) -> Selection:
    """The subset over all cohorts, largest first. Raises if it is empty, and says why."""
    selection = stacked(
        (in_subset(c, subset) for c in largest_first(cohorts)), *CLINICAL, "order_problem", "type"
    )
    if selection.samples.empty:
        hints = [
            f" {condition.column.capitalize()} is {listed(in_order(cells), 8)}."
            for condition in subset.conditions
            if condition.members is None
            and len(cells := distinct_values(cohorts, subset, condition.column))
            and cells.dtype == object
        ]
        raise InputError(
            "No tumour is"
            f" left{' where ' * bool(subset.conditions)}{subset.in_words}.{''.join(hints)}"
        )
    return selection


def units_of(cohorts: tuple[Cohort, ...], sets: tuple[Cohort, ...]) -> dict[str, str]:
    """For each cohort, the largest set that holds it, or itself: there its values compare."""
    holder = {m.name: found.name for found in largest_first(sets)[::-1] for m in found.members}
    return {cohort.name: holder.get(cohort.name, cohort.name) for cohort in cohorts}
