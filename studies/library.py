"""What is in the store, and changing it."""

from dataclasses import dataclass

import pandas as pd

from data import saved, store
from data.cohort import Cohort
from data.cohort_sets import TCGA_SET, join_cohorts, tcga_set
from data.errors import InputError, listed
from data.example import EXAMPLE_NAME, example_cohort
from data.harmonize.columns import Choices
from data.histology import in_order
from data.importing import load_cohort, remapped
from data.inputs import Files


@dataclass(frozen=True)
class Library:
    cohorts: tuple[Cohort, ...]
    sets: tuple[Cohort, ...]
    problems: tuple[str, ...]

    @property
    def shown(self) -> tuple[Cohort, ...]:
        """The stored cohorts. The simulated example stands in only while there is none."""
        return self.cohorts or (example_cohort(),)

    def has(self, name: str) -> bool:
        return any(
            found.name.casefold() == name.casefold() for found in (*self.cohorts, *self.sets)
        )

    def find(self, name: str) -> Cohort:
        for cohort in (*self.cohorts, *self.sets):
            if cohort.name.casefold() == name.casefold():
                return cohort
        if name.casefold() in ("example", EXAMPLE_NAME.casefold()):
            return example_cohort()
        known = listed((cohort.name for cohort in (*self.cohorts, *self.sets)), 12)
        raise InputError(
            f"No cohort is named {name!r}. "
            + " ".join(
                (f"The store has {known}." if known else "The store is empty.", *self.problems)
            )
        )

    def context(self, cohort: Cohort) -> Cohort:
        """The largest set that holds a cohort: its other tumours are fair to compare with."""
        holding = [found for found in self.sets if cohort in found.members]
        return max(holding, key=lambda found: len(found.samples), default=cohort)

    def poolable_with(self, cohort: Cohort) -> tuple[Cohort, ...]:
        """The cohort's own parts, then every other stored cohort."""
        others = () if cohort.provenance.simulated else self.cohorts
        return tuple(dict.fromkeys((*cohort.parts, *others)))


def open_library() -> Library:
    cohorts, saved_sets, problems = store.read_store()
    by_name = {cohort.name.casefold(): cohort for cohort in cohorts}
    sets = []
    for name, members in saved_sets.items():
        try:
            sets.append(join_cohorts(name, tuple(by_name[m.casefold()] for m in members)))
        except KeyError as error:
            problems.append(
                f"The set {name!r} needs the cohort {error}, which is not in the store."
            )
        except InputError as error:
            problems.append(f"The set {name!r} cannot be used. {error}")
    problems += [problem for kind in saved.KINDS for problem in saved.read_saved(kind)[1]]
    taken = {*by_name, *(name.casefold() for name in saved_sets)}
    if TCGA_SET.casefold() not in taken and (tcga := tcga_set(cohorts)):
        sets.append(tcga)
    return Library(tuple(cohorts), tuple(sets), tuple(problems))


def separate_cohorts(cohorts: list[Cohort]) -> tuple[Cohort, ...]:
    """The distinct cohorts behind a choice of cohorts and sets, to be analysed side by side."""
    parts = tuple(dict.fromkeys(part for cohort in cohorts for part in cohort.parts))
    if len({part.provenance.simulated for part in parts}) > 1:
        raise InputError("Simulated data is never pooled with real data.")
    return parts


def check_new_name(name: str, replace: bool, suffix: str = ".duckdb") -> None:
    if name.casefold() == EXAMPLE_NAME.casefold():
        raise InputError(f"{EXAMPLE_NAME!r} is kept for simulated data. Choose another name.")
    store.check_name(name, replace, suffix)


def import_cohort(name: str, files: Files, choices: Choices, replace: bool = False) -> Cohort:
    check_new_name(name, replace)
    cohort = load_cohort(name, files, choices)
    store.save_cohort(cohort, replace)
    return cohort


def editable(name: str) -> Cohort:
    cohort = open_library().find(name)
    if cohort.members or cohort.provenance.simulated:
        raise InputError(f"{cohort.name} is not a stored cohort, so its mapping cannot be changed.")
    return cohort


def remap(cohort: Cohort, choices: Choices) -> Cohort:
    cohort = remapped(cohort, choices)
    store.save_cohort(cohort, replace=True)
    return cohort


def create_set(name: str, cohorts: list[Cohort], replace: bool = False) -> Cohort:
    check_new_name(name, replace, ".json")
    joined = join_cohorts(name, tuple(cohorts))
    if len(joined.members) < 2:
        raise InputError("A set needs two cohorts or more.")
    store.save_set(name, [member.name for member in joined.members], replace)
    return joined


def remove(name: str) -> None:
    if not store.remove(name):
        found = open_library().find(name)
        raise InputError(f"{found.name!r} is built in, so there is nothing to remove.")


def overview(cohorts: tuple[Cohort, ...]) -> pd.DataFrame:
    rows = []
    for cohort in cohorts:
        samples, provenance = cohort.samples, cohort.provenance
        counts = samples["histology"].value_counts()
        tumours = samples[samples["tissue"] != "normal"]
        rows.append(
            (
                cohort.name,
                len(samples),
                len(tumours),
                ", ".join(f"{counts[kind]} {kind}" for kind in in_order(counts.index)),
                tumours.dropna(subset=["os_months", "os_event"])["patient"].nunique(),
                provenance.genes,
                provenance.unit,
                provenance.platform,
                ", ".join(member.name for member in cohort.members),
            )
        )
    columns = "cohort samples tumours histology with_survival genes unit platform members"
    return pd.DataFrame(rows, columns=columns.split())
