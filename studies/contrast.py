"""How do two groups of tumours differ? Each group is a filter."""

from dataclasses import dataclass

import pandas as pd

from analytics.parallel import Progress, unwatched
from data.cohort import Cohort
from data.errors import InputError, counted
from data.markers import MARKERS
from studies.marker_status import names_in
from studies.markers import compare_groups
from studies.memory import remembered
from studies.patients import FollowUp
from studies.selection import Selection, tumours
from studies.signature_genes import enriched_processes
from studies.subgroups import Members, Subset, chosen_tumours
from studies.survival import Question

FEWEST_IN_GROUP = 3
LONGEST_NAME = 22  # Longer ones would crowd out the figures.
LINEAGE_GENES = sum(MARKERS.values(), ())
CLEAR_FDR, CLEAR_CHANGE = 0.05, 1.0


@dataclass(frozen=True)
class Contrast:
    """`first` against `second`; without conditions, `second` is all other tumours."""

    first: Subset
    second: Subset

    @property
    def names(self) -> tuple[str, str]:
        def name(subset: Subset) -> str:
            is_saved = len(c := subset.conditions) == 1 and c[0].members and c[0].relation == "="
            return " or ".join(c[0].values) if is_saved else subset.in_words

        first, second = name(self.first), name(self.second) or "the rest"
        return (
            (first, second)
            if max(len(first), len(second)) <= LONGEST_NAME
            else ("first group", "second group")
        )


@remembered
def members(cohorts: tuple[Cohort, ...], contrast: Contrast) -> tuple[Members, Members]:
    """A tumour that is in both groups is in neither."""
    if not contrast.first.conditions:
        raise InputError("Choose the first group.")
    a, b = (
        frozenset(
            map(tuple, chosen_tumours(cohorts, side).samples[["cohort", "sample"]].to_numpy())
        )
        for side in (contrast.first, contrast.second)
    )
    return a - b if contrast.second.conditions else a, b - a


@remembered
def sides(cohort: Cohort, contrast: Contrast) -> tuple[tuple[str, ...], tuple[str, ...], Selection]:
    """Each group's samples, by their names in this cohort or set, and who was left out."""
    selection, found = tumours(cohort), []
    for name, group in zip(contrast.names, members(cohort.parts, contrast), strict=True):
        names = [
            sample
            for part in cohort.parts
            for sample in names_in(cohort, part, sorted(s for c, s in group if c == part.name))
            if sample in selection.samples.index
        ]
        if len(names) < FEWEST_IN_GROUP:
            raise InputError(
                f"In {cohort.name}, “{name}” has {counted(len(names), 'tumour')} that the other"
                f" group lacks; {FEWEST_IN_GROUP} are needed."
            )
        found.append(tuple(names))
    kept = selection.samples.index.isin(found[0] + found[1])
    return found[0], found[1], selection.keep(kept, "not in just one group")


def marker_tests(
    cohort: Cohort, contrast: Contrast, progress: Progress = unwatched
) -> pd.DataFrame:
    return compare_groups(cohort, *sides(cohort, contrast)[:2], LINEAGE_GENES, progress)


@dataclass(frozen=True)
class Differences:
    genes: pd.DataFrame  # With `higher_in`: "first", "second" or "".
    processes: pd.DataFrame


def differences(cohort: Cohort, contrast: Contrast, progress: Progress = unwatched) -> Differences:
    genes = compare_groups(cohort, *sides(cohort, contrast)[:2], None, progress).sort_values("p")
    change = genes["log2_fold_change"].where(genes["fdr"] < CLEAR_FDR)
    genes["higher_in"] = ""
    genes.loc[change >= CLEAR_CHANGE, "higher_in"] = "first"
    genes.loc[change <= -CLEAR_CHANGE, "higher_in"] = "second"
    processes = pd.concat(
        enriched_processes(genes.index[genes["higher_in"] == side], genes.index).assign(
            higher_in=side
        )
        for side in ("first", "second")
    )
    return Differences(genes, processes.sort_values("p"))


def survival_question(
    cohorts: tuple[Cohort, ...], contrast: Contrast, follow_up: FollowUp
) -> Question:
    groups = tuple(zip(contrast.names, members(cohorts, contrast), strict=True))
    return Question(cohorts, groups=groups[::-1], follow_up=follow_up)
