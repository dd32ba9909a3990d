"""The patients of a survival analysis: who has follow-up, and for which endpoint."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.cohort import Cohort
from data.errors import InputError
from data.harmonize.endpoints import OVERALL, endpoint_columns, read_endpoint
from data.harmonize.fields import STAGES, SURGERY_ONLY
from studies.memory import remembered, remembered_summary
from studies.selection import Selection
from studies.subgroups import Subset, chosen_tumours

ENDPOINT_NAMES = {
    OVERALL: "overall survival",
    "DSS": "disease-specific survival",
    "DFS": "disease-free survival",
    "DFI": "disease-free interval",
    "PFS": "progression-free survival",
    "PFI": "progression-free interval",
    "RFS": "recurrence-free survival",
}


@dataclass(frozen=True)
class FollowUp:
    """`months` 0 means all follow-up."""

    months: float = 60
    surgery_only: bool = False
    endpoint: str = OVERALL

    @property
    def title(self) -> str:
        return ENDPOINT_NAMES.get(self.endpoint, f"time to {self.endpoint}")

    @property
    def event(self) -> str:
        return "death" if self.endpoint == OVERALL else "event"

    @property
    def in_words(self) -> str:
        limit = f"censored at {self.months:g} months" if self.months else "over all follow-up"
        only = ", in stage I-III patients who had surgery alone" * self.surgery_only
        return f"The endpoint is {self.title}, {limit}{only}."


@remembered_summary
def endpoints(cohorts: tuple[Cohort, ...]) -> list[str]:
    return [
        OVERALL,
        *sorted({name for c in cohorts for name in endpoint_columns(c.original.columns)}),
    ]


def rows_of(samples: pd.DataFrame, cohorts: tuple[Cohort, ...]) -> np.ndarray:
    """Where each row of stacked `samples` is among all the samples of `cohorts`, end to end."""
    rows, start = np.zeros(len(samples), int), 0
    places, names = samples.groupby("cohort").indices, samples["sample"].to_numpy()
    for cohort in cohorts:
        if (own := places.get(cohort.name)) is not None:
            rows[own] = start + cohort.samples.index.get_indexer(names[own])
        start += len(cohort.samples)
    return rows


@remembered
def candidates(cohorts: tuple[Cohort, ...], subset: Subset, follow_up: FollowUp) -> Selection:
    """The tumours with follow-up. A patient may still be in several cohorts; `row` is `rows_of`."""
    selection = chosen_tumours(cohorts, subset)
    samples = selection.samples.assign(row=rows_of(selection.samples, cohorts))
    if follow_up.endpoint != OVERALL:
        outcome = _endpoint(cohorts, follow_up.endpoint).iloc[samples["row"]]
        samples[list(outcome)] = outcome.to_numpy()
    selection = Selection(samples, selection.left_out)
    if subset.by_call:
        selection = selection.keep(samples["type"].notna(), "without a call")
    if follow_up.surgery_only:
        selection = treated_by_surgery_alone(selection)
    return _censored(selection, follow_up.months)


def _endpoint(cohorts: tuple[Cohort, ...], name: str) -> pd.DataFrame:
    """A cohort without this endpoint has gaps: no other endpoint stands in."""
    if name not in endpoints(cohorts):
        read_endpoint(cohorts[0].original, name)  # Raises, and says how to add one.
    return pd.concat(
        read_endpoint(cohort.original, name)
        if name in endpoint_columns(cohort.original.columns)
        else cohort.samples[["os_months", "os_event"]] * np.nan
        for cohort in cohorts
    )


def _censored(selection: Selection, months: float) -> Selection:
    if not 0 <= months < np.inf:
        raise InputError(f"Months must be 0 (all follow-up) or more, not {months:g}.")
    samples = selection.samples
    known = (samples["os_months"] > 0) & samples["os_event"].notna()
    selection = selection.keep(known, "without follow-up")
    samples, limit = selection.samples, months or np.inf
    samples = samples.assign(
        months=samples["os_months"].clip(upper=limit),
        event=(samples["os_event"] * (samples["os_months"] <= limit)).astype(int),
        stratum=samples["study"],
    )
    return Selection(samples, selection.left_out)


def followed_up(selection: Selection, months: float) -> Selection:
    """The patients with follow-up, each once. Later deaths are censored, not dropped."""
    return _censored(selection, months).each_patient_once()


def treated_by_surgery_alone(selection: Selection) -> Selection:
    samples = selection.samples
    kept = samples["stage"].isin(STAGES[:3]) & (samples["treatment"] == SURGERY_ONLY)
    return selection.keep(kept, "not known to be stage I-III with surgery alone")


def each_once(selection: Selection) -> Selection:
    selection = selection.each_patient_once()
    if selection.samples.empty:
        raise InputError(
            f"No patient is left for a survival analysis. {selection.left_out_sentence}"
        )
    return selection


def by_type(patients: pd.DataFrame, column: str) -> np.ndarray:
    """A number for each pair of a `column` value and a type."""
    return patients.groupby([column, "type"], dropna=False, sort=False).ngroup().to_numpy()
