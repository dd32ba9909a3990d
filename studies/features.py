"""What a user types to explore: a gene, a pair, a gene set or a bundled score."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.cohort import Cohort
from data.errors import InputError, listed
from data.gene_sets import collection
from data.genes import find_gene, known_gene, symbols
from studies.memory import remembered, remembered_summary

SCORES = ("proliferation", "stemness", "hypoxia")
FEWEST_SCORE_GENES, MOST_GENES = 10, 500
GENE, PAIR, GENE_SET = "gene", "pair", "gene set"


@dataclass(frozen=True)
class Feature:
    name: str
    kind: str
    genes: tuple[int, ...]
    unknown: tuple[str, ...] = ()  # The names in a pasted set that are no genes.

    @property
    def fewest_genes(self) -> int:
        if self.name.lower() in SCORES:
            return FEWEST_SCORE_GENES
        return (len(self.genes) + 1) // 2 if self.kind == GENE_SET else len(self.genes)

    @property
    def definition(self) -> str:
        if self.kind == GENE_SET:
            return (
                f"{self.name} is the mean log2 expression of {', '.join(symbols(self.genes))}, over"
                f" those that a cohort measures, if at least {self.fewest_genes}."
            )
        return f"{self.name} is the log2 {'expression' if self.kind == GENE else 'ratio'}."


@remembered_summary
def find_feature(typed: str) -> Feature:
    if (score := typed.strip().lower()) in SCORES:
        [genes] = collection(score).sets.values()
        return Feature(score.capitalize(), GENE_SET, genes)
    if len(sides := re.split(r"([<>/])", typed)) == 3 and all(len(s.split()) == 1 for s in sides):
        a, b = (find_gene(side) for side in sides[:: -2 if sides[1] == "<" else 2])
        if a == b:
            raise InputError("A pair needs two different genes.")
        return Feature("/".join(symbols((a, b))), PAIR, (a, b))
    if re.search("[<>]", typed):
        raise InputError("Type one pair, such as KRT5 > AGR2.")
    names = list(dict.fromkeys(re.findall(r"[^\s,;\"']+", typed))) or [typed]
    if len(names) > MOST_GENES:
        raise InputError(f"A gene set may have {MOST_GENES} genes, not {len(names):,}.")
    found = {name: known_gene(name) for name in names}
    genes = tuple(dict.fromkeys(filter(None, found.values())))
    unknown = tuple(name for name, gene in found.items() if not gene)
    if len(genes) < 2:
        gene = find_gene((*unknown, *names)[0])  # Raises, with suggestions, for an unknown name.
        return Feature(symbols([gene])[0], GENE, (gene,))
    name = "+".join(symbols(genes)) if len(genes) < 4 else f"The {len(genes)}-gene set"
    return Feature(name, GENE_SET, genes, unknown)


@remembered
def feature_values(cohort: Cohort, feature: Feature) -> pd.Series:
    """By sample, in log2; NaN throughout if the cohort lacks the genes."""
    if cohort.members:
        parts = [feature_values(member, feature) for member in cohort.members]
        return pd.Series(np.concatenate(parts), cohort.samples.index)
    log2 = cohort.measured(feature.genes)
    values = log2.to_numpy(float)
    if feature.kind == GENE_SET:  # A gene with gaps would shift the mean of some samples only.
        values = values[~np.isnan(values).any(axis=1)]
    if len(values) < feature.fewest_genes:
        return pd.Series(np.nan, cohort.samples.index)
    if feature.kind == PAIR:
        first = log2.index.get_loc(feature.genes[0])
        return pd.Series(values[first] - values[1 - first], cohort.samples.index)
    return pd.Series(values.mean(axis=0), cohort.samples.index)


def bundled_score(cohort: Cohort, name: str) -> pd.Series:
    return feature_values(cohort, find_feature(name))


def lacking(cohorts: tuple[Cohort, ...], feature: Feature) -> list[str]:
    """The cohorts that do not measure it. Raises if none does."""
    names = [c.name for c in cohorts if np.isnan(feature_values(c, feature).to_numpy()).all()]
    if len(names) == len(cohorts):
        raise InputError(f"{feature.name} was not measured in {listed(names)}.")
    return names
