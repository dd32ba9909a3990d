"""Which samples an analysis uses."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.cohort import NUMERIC_FIELDS, TEXT_FIELDS, Cohort
from data.harmonize.columns import find_column
from studies.memory import remembered

# What survival and training need to know of a tumour.
CLINICAL = ("histology", "specimen", "stage", "age", "sex", "treatment", "os_months", "os_event")


@dataclass(frozen=True)
class Selection:
    """The samples used, and how many were left out for each reason."""

    samples: pd.DataFrame
    left_out: dict[str, int]

    def keep(self, kept: pd.Series | np.ndarray, reason: str) -> "Selection":
        if kept.all():
            return self
        dropped = Counter({reason: int((~kept).sum())})
        return Selection(self.samples[kept], dict(Counter(self.left_out) + dropped))

    def each_patient_once(self) -> "Selection":
        repeated = self.samples.duplicated(["study", "patient"])
        return self.keep(~repeated.to_numpy(), "as a patient’s second sample")

    @property
    def left_out_sentence(self) -> str:
        reasons = "; ".join(f"{n:,} {reason}" for reason, n in self.left_out.items())
        return f"Left out: {reasons}." if reasons else "No sample was left out."


@remembered
def tumours(cohort: Cohort) -> Selection:
    """One tumour a patient: a primary if there is one, then the first by name."""
    chosen = Selection(cohort.samples, {}).keep(
        cohort.samples["tissue"] != "normal", "as normal tissue"
    )
    by_preference = chosen.samples.sort_index().sort_values(
        "tissue", key=lambda tissue: tissue != "tumour", kind="stable"
    )
    first = Selection(by_preference, chosen.left_out).each_patient_once()
    return Selection(chosen.samples[chosen.samples.index.isin(first.samples.index)], first.left_out)


def largest_first(cohorts: tuple[Cohort, ...]) -> list[Cohort]:
    """A patient who is in two cohorts counts in the larger."""
    return sorted(cohorts, key=lambda cohort: -len(cohort.samples))


def stacked(selections: Iterable[Selection], *columns: str) -> Selection:
    """Several cohorts' samples in one frame: who they are, and these columns."""
    names, parts, left_out = ("cohort", "study", "patient", *columns), [], Counter[str]()
    for selection in selections:
        samples = selection.samples
        parts.append([samples.index.to_numpy(), *(samples[name].to_numpy() for name in names)])
        left_out += Counter(selection.left_out)
    joined = map(np.concatenate, zip(*parts, strict=True))
    frame = pd.DataFrame(dict(zip(("sample", *names), joined, strict=True)), copy=False)
    return Selection(frame, dict(left_out))


def first_that_holds(cases: dict[str, np.ndarray | pd.Series], otherwise: str) -> np.ndarray:
    """A text for each sample. Unlike `np.select` alone, equal texts share their memory."""
    codes = np.select(list(cases.values()), range(len(cases)), len(cases))
    return np.array([*cases, otherwise], object)[codes]


def column_values(cohort: Cohort, name: str) -> pd.Series:
    """A harmonized field or an original column, by the name that a user gave."""
    if name.lower() in (*TEXT_FIELDS, *NUMERIC_FIELDS, "cohort"):
        return cohort.samples[name.lower()]
    return cohort.original[find_column(name, cohort.original.columns)]
