"""Does a call, a gene or a column separate outcomes, in each cohort and pooled?"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analytics.c_index import CIndexGap, compare_c_indexes
from analytics.cut_off import best_cut
from data.cohort import Cohort
from data.errors import InputError, listed
from data.histology import HAZARD_RANK, NO_CALL, in_order
from data.markers import LINEAGE
from data.readers.numbers import as_numbers
from data.signatures import Signature
from studies.comparison import UNSCORED, compared
from studies.features import Feature, feature_values, lacking
from studies.memory import remembered
from studies.patients import FollowUp, by_type, candidates, each_once
from studies.selection import Selection
from studies.subgroups import Members, Subset, distinct_values, optional_column
from studies.survival_models import Survival, of_groups

MOST_GROUPS = 8
SMALLEST_SPREAD = 1e-9  # Below it, values differ by rounding alone.


@dataclass(frozen=True)
class Question:
    """Give one of `signature`, `feature`, `column` and `groups`."""

    cohorts: tuple[Cohort, ...]
    signature: Signature | None = None
    feature: Feature | None = None
    column: str | None = None
    groups: tuple[tuple[str, Members], ...] = ()  # The reference comes first.
    follow_up: FollowUp = FollowUp()
    subset: Subset = Subset()
    covariates: tuple[str, ...] = ()  # By default stage, age and sex.
    best_cut: bool = False
    raw: bool = False

    @property
    def subject(self) -> str:
        if self.signature:
            return "the call"
        if self.feature:
            return self.feature.name
        return {"histology": "the label", None: "the comparison"}.get(self.column, str(self.column))


def covariate_names(typed: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, typed.split(";")))))


@remembered
def survival(question: Question) -> Survival:
    selection = _patients(question)
    values = selection.samples["value"]
    if question.column:
        values = _as_term(values)
    if values.dtype == object:
        result = _of_levels(selection, values, question)
    else:
        result = _of_values(selection, values, question)
    covariates = {name: _covariate(question, result.patients, name) for name in question.covariates}
    return replace(
        result,
        covariates=pd.DataFrame(covariates) if covariates else None,
        event=question.follow_up.event,
    )


def _as_term(values: pd.Series) -> pd.Series:
    """Numbers if there are many and nothing else; otherwise text."""
    text = values.astype(str).where(values.notna())
    numbers = as_numbers(text)
    return numbers if numbers.count() == text.count() and numbers.nunique() > MOST_GROUPS else text


def _column(question: Question, name: str) -> np.ndarray:
    """For all samples of the cohorts, end to end."""
    distinct_values(question.cohorts, question.subset, name)  # Raises if no cohort has it.
    found = [optional_column(cohort, question.subset, name) for cohort in question.cohorts]
    return np.concatenate(
        [
            pd.Series(cells, cohort.samples.index, dtype=object)
            for cohort, cells in zip(question.cohorts, found, strict=True)
        ]
    )


def _covariate(question: Question, patients: pd.DataFrame, name: str) -> pd.Series:
    values = _as_term(pd.Series(_column(question, name)[patients["row"]], patients.index))
    if name.casefold() == str(question.column).casefold():
        raise InputError(f"{name} is what is being tested, so it cannot also be adjusted for.")
    if values.nunique() < 2 or (values.dtype == object and values.nunique() > MOST_GROUPS):
        raise InputError(
            f"A covariate needs numbers or 2 to {MOST_GROUPS} values, but among these patients"
            f" {name} is {listed(values.dropna()) or 'empty'}."
        )
    return values


def _patients(question: Question) -> Selection:
    selection = candidates(question.cohorts, question.subset, question.follow_up)
    samples = selection.samples
    reason = "without a call" if question.signature else f"without a value for {question.subject}"
    if question.signature:
        calls = pd.concat(
            compared(c, question.signature, question.raw)
            .samples[["call", "status", "score"]]
            .reindex(c.samples.index)
            for c in question.cohorts
        )
        samples = samples.join(calls.iloc[samples["row"]].set_axis(samples.index))
        values = samples["call"].where(samples["call"] != NO_CALL)
    elif question.feature:
        lacking(question.cohorts, question.feature)
        values = np.concatenate([feature_values(c, question.feature) for c in question.cohorts])
        values = values[samples["row"]]
    elif question.groups:
        names = {member: name for name, members in question.groups for member in members}
        keys = zip(samples["cohort"], samples["sample"], strict=True)
        values, reason = np.array(list(map(names.get, keys)), object), "not in just one group"
    else:
        values = _column(question, str(question.column))[samples["row"]]
    samples = samples.assign(value=values)
    selection = Selection(samples, selection.left_out).keep(samples["value"].notna(), reason)
    if question.signature and not question.signature.is_risk:
        samples = selection.samples
        is_other_type = (samples["status"] == UNSCORED) & samples["histology"].isin(LINEAGE)
        selection = selection.keep(~is_other_type, "of a type that the signature cannot call")
    return each_once(selection)


def _of_levels(selection: Selection, groups: pd.Series, question: Question) -> Survival:
    patients = selection.samples.assign(group=groups)
    if question.signature and question.signature.is_risk:
        patients = patients.assign(stratum=by_type(patients, "study"))
    levels = [name for name, _ in question.groups if name in set(groups)] or in_order(groups)
    if not 2 <= len(levels) <= MOST_GROUPS:
        raise InputError(
            f"Survival needs 2 to {MOST_GROUPS} groups, but among the {len(patients):,} patients "
            f"{question.subject} is {listed(levels)}."
        )
    return of_groups(Selection(patients, selection.left_out), levels, question.column or "")


def _of_values(selection: Selection, values: pd.Series, question: Question) -> Survival:
    """Scale and cut within each cohort and type, whose levels do not compare."""
    patients, name = selection.samples, question.subject
    peers = values.groupby(by_type(patients, "cohort"))
    spread = peers.transform("std")
    z = (values - peers.transform("mean")) / spread.where(spread > SMALLEST_SPREAD)
    patients = patients.assign(
        group=np.where(values > peers.transform("median"), "high", "low"),
        stratum=by_type(patients, "study"),
    )
    selection = Selection(patients, selection.left_out).keep(
        z.notna(), f"where {name} does not vary"
    )
    if selection.samples.empty:
        raise InputError(f"{name} does not vary among the patients.")
    cut = None
    if question.best_cut:
        percentile = ((peers.rank() - 0.5) / peers.transform("size"))[z.notna()]
        if cut := best_cut(selection.samples, percentile):
            groups = np.where(percentile > cut.share_below, "high", "low")
            selection = Selection(selection.samples.assign(group=groups), selection.left_out)
    terms = z.dropna().to_frame(f"{name} per SD").rename_axis(columns=name.lower())
    return Survival(selection, ["low", "high"], terms, is_continuous=True, cut=cut)


@dataclass(frozen=True)
class CallAgainstLabel:
    by_call: Survival
    by_label: Survival
    c_index: CIndexGap


@remembered
def call_against_label(question: Question) -> CallAgainstLabel | None:
    """Both on the same patients, with risk in the order that the papers expect of the types."""
    patients = survival(question).patients
    patients = patients[
        patients["histology"].isin(HAZARD_RANK) & patients["call"].isin(HAZARD_RANK)
    ]
    if (
        not patients["event"].any()
        or max(patients["call"].nunique(), patients["histology"].nunique()) < 2
    ):
        return None
    call, label = patients["call"], patients["histology"]
    by_call, by_label = (
        of_groups(Selection(patients.assign(group=groups), {}), in_order(groups))
        for groups in (call, label)
    )
    risks = (groups.map(HAZARD_RANK).to_numpy(float) for groups in (call, label))
    return CallAgainstLabel(by_call, by_label, compare_c_indexes(patients, *risks))
