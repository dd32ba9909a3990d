"""Does a gene, pair or gene set hold up across all cohorts?"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics import effects
from analytics.cox_screen import cox_in_groups
from data.cohort import Cohort
from data.errors import InputError, counted
from data.histology import in_order
from studies.features import PAIR, Feature, feature_values, lacking
from studies.forest import AUC, CORRELATION, DIFFERENCE, HAZARD, Forest, forest_of
from studies.memory import remembered
from studies.patients import FollowUp, rows_of
from studies.selection import Selection, stacked
from studies.subgroups import Subset, chosen_tumours, units_of
from studies.survival import Question, survival

FEWEST_IN_GROUP = 3
FEWEST_TO_CORRELATE = 10
FIRST_EXAMPLE, DEFAULT_OTHER = "NKX2-1", "proliferation"


@dataclass(frozen=True)
class Hypothesis:
    cohorts: tuple[Cohort, ...]
    sets: tuple[Cohort, ...]  # Their members' values compare, so types are compared across them.
    feature: Feature
    subset: Subset = Subset()


@remembered
def _tumours(cohorts: tuple[Cohort, ...], sets: tuple[Cohort, ...], subset: Subset) -> Selection:
    selection = chosen_tumours(cohorts, subset)
    # One patient's cells would count as so many patients. Summed cells are a sample like any.
    unsummed = selection.samples["cohort"].isin([c.name for c in cohorts if not c.provenance.cells])
    selection = selection.keep(
        ~unsummed | (selection.samples["specimen"] != "cell"), "as single cells"
    )
    samples = selection.samples[["sample", "cohort", "study", "patient", "type"]]
    units = samples["cohort"].map(units_of(cohorts, sets))
    return Selection(samples.assign(row=rows_of(samples, cohorts), unit=units), selection.left_out)


@remembered
def _normals(cohorts: tuple[Cohort, ...]) -> pd.DataFrame:
    samples = stacked(
        Selection(c.samples[c.samples["tissue"] == "normal"], {}) for c in cohorts
    ).samples
    return samples.assign(row=rows_of(samples, cohorts))


def _values(hypothesis: Hypothesis, feature: Feature, samples: pd.DataFrame) -> np.ndarray:
    lacking(hypothesis.cohorts, feature)
    return np.concatenate([feature_values(c, feature) for c in hypothesis.cohorts])[samples["row"]]


@remembered
def measured_tumours(hypothesis: Hypothesis, other: Feature | None = None) -> Selection:
    """Each patient once, with the feature's `value`, and that of the `other`."""
    selection = _tumours(hypothesis.cohorts, hypothesis.sets, hypothesis.subset)
    for column, feature in (("value", hypothesis.feature), ("other", other)):
        if feature:
            values = _values(hypothesis, feature, selection.samples)
            selection = Selection(selection.samples.assign(**{column: values}), selection.left_out)
            selection = selection.keep(~np.isnan(values), f"without a value for {feature.name}")
    if selection.samples.empty:
        raise InputError(f"No tumour is left. {selection.left_out_sentence}")
    return selection.each_patient_once()


def _split(samples: pd.DataFrame, by: str, *columns: str) -> dict[str, list[np.ndarray]]:
    arrays, places = [samples[c].to_numpy() for c in columns], samples.groupby(by).indices
    return {name: [array[places[name]] for array in arrays] for name in samples[by].unique()}


@remembered
def by_type(hypothesis: Hypothesis) -> pd.DataFrame:
    """Quartiles by cohort and type. `centre` is the level that makes cohorts comparable by eye."""
    rows = []
    samples = measured_tumours(hypothesis).samples.fillna({"type": "no type"})
    for unit, (values, types) in _split(samples, "unit", "value", "type").items():
        centre = 0 if hypothesis.feature.kind == PAIR else np.median(values)
        for kind in in_order(types):
            own = values[types == kind]
            rows.append((unit, kind, len(own), *np.quantile(own, [0.25, 0.5, 0.75]), centre))
    return pd.DataFrame(rows, columns=["cohort", "type", "n", "q1", "median", "q3", "centre"])


def _contrast(name: str, a: np.ndarray, b: np.ndarray, effect: Callable) -> tuple:
    found = effect(a, b) if min(len(a), len(b)) >= FEWEST_IN_GROUP else effects.NO_EFFECT
    return (name, *found, len(a) + len(b), f"{len(a):,} vs {len(b):,}")


@remembered
def separation(hypothesis: Hypothesis, first: str, second: str) -> Forest:
    """The AUC is above 0.5 if the first type is the higher."""
    if first == second:
        raise InputError("Choose two different types.")
    selection = measured_tumours(hypothesis)
    selection = selection.keep(selection.samples["type"].isin([first, second]), "of neither type")
    rows = [
        _contrast(unit, values[types == first], values[types == second], effects.auc_above_chance)
        for unit, (values, types) in _split(selection.samples, "unit", "value", "type").items()
    ]
    return forest_of(
        AUC, rows, selection, f"{FEWEST_IN_GROUP} tumours each of {first} and {second}"
    )


@remembered
def against_normal(hypothesis: Hypothesis) -> Forest:
    selection, normals = measured_tumours(hypothesis), _normals(hypothesis.cohorts)
    normals = normals.assign(value=_values(hypothesis, hypothesis.feature, normals)).dropna()
    of_cohort = _split(normals.drop_duplicates(["cohort", "patient"]), "cohort", "value")
    rows = [
        _contrast(name, values, of_cohort.get(name, [values[:0]])[0], effects.hedges_g)
        for name, (values,) in _split(selection.samples, "cohort", "value").items()
    ]
    return forest_of(
        DIFFERENCE, rows, selection, f"{FEWEST_IN_GROUP} normal samples and as many tumours"
    )


@remembered
def correlation(hypothesis: Hypothesis, other: Feature) -> Forest:
    if other.genes == hypothesis.feature.genes:
        raise InputError(f"Choose something other than {other.name} to correlate it with.")
    selection = measured_tumours(hypothesis, other)
    rows = [
        (
            name,
            *(effects.fisher_z(a, b) if len(a) >= FEWEST_TO_CORRELATE else effects.NO_EFFECT),
            len(a),
            f"{len(a):,}",
        )
        for name, (a, b) in _split(selection.samples, "cohort", "value", "other").items()
    ]
    return forest_of(
        CORRELATION, rows, selection, f"{FEWEST_TO_CORRELATE} tumours in which both vary"
    )


def survival_question(
    hypothesis: Hypothesis, follow_up: FollowUp, best_cut: bool = False
) -> Question:
    return Question(
        hypothesis.cohorts,
        feature=hypothesis.feature,
        follow_up=follow_up,
        subset=hypothesis.subset,
        best_cut=best_cut,
    )


@remembered
def prognosis(hypothesis: Hypothesis, follow_up: FollowUp) -> Forest:
    result = survival(survival_question(hypothesis, follow_up))
    patients, z = result.patients, result.terms.to_numpy()[:, 0]
    codes, names = pd.factorize(patients["cohort"])
    fits = cox_in_groups(patients, z, codes)
    rows = [
        (
            name,
            fit.log_hr,
            fit.error**2,
            int(fit.n),
            f"{fit.n:,.0f}, {counted(int(fit.events), follow_up.event)}",
        )
        for name, fit in zip(names, fits.itertuples(), strict=True)
    ]
    forest = forest_of(
        HAZARD, rows, result.selection, f"enough {follow_up.event}s for a hazard ratio"
    )
    forest.effects["events"] = fits["events"].astype(int)
    return forest
