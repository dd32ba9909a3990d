"""Does one tumour have a lineage's markers, judged against the confirmed tumours around it?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.cohort import Cohort
from data.histology import in_order
from data.markers import LINEAGE
from data.signatures import Signature
from studies.comparison import CONFIRMED, compared
from studies.memory import remembered
from studies.moves import Move, marker_genes

FEWEST_CONFIRMED = 5
UNKNOWN = "cannot tell"


@dataclass(frozen=True)
class MarkerRanges:
    """Samples x markers for a whole cohort or set, and each confirmed tumour's lineage."""

    log2: pd.DataFrame
    lineages: np.ndarray

    def threshold(self, gene: int, lineage: str, against: list[str]) -> float:
        """From where a marker is in its lineage's range; NaN with too few tumours to say.

        That is the lineage's 5th percentile, but at least the others' median. Without
        confirmed tumours of the lineage, it is the others' 95th percentile.
        """
        values = self.log2[gene].to_numpy()
        own, others = (
            values[np.isin(self.lineages, chosen) & ~np.isnan(values)]
            for chosen in ([lineage], against)
        )
        has_others = len(others) >= FEWEST_CONFIRMED
        if len(own) < FEWEST_CONFIRMED:
            return np.nextafter(np.quantile(others, 0.95), np.inf) if has_others else np.nan
        above_others = np.nextafter(np.median(others), np.inf) if has_others else -np.inf
        return max(np.quantile(own, 0.05), above_others)

    def shows(self, lineage: str, genes: list[int], against: list[str]) -> pd.Series:
        """1 where at least half of the markers are in range, 0 where not, NaN if unknown."""
        in_range, known = np.zeros((2, len(self.log2)))
        for gene in self.log2.columns.intersection(genes):
            gap = self.log2[gene].to_numpy() - self.threshold(gene, lineage, against)
            in_range += gap >= 0
            known += ~np.isnan(gap)
        return pd.Series(np.where(known, 2 * in_range >= known, np.nan), self.log2.index)


@remembered
def marker_ranges(context: Cohort, signature: Signature) -> MarkerRanges:
    genes = marker_genes(signature)
    log2 = context.measured(genes).T.astype(float)
    samples = compared(context, signature).samples
    confirmed = samples["histology"][samples["status"] == CONFIRMED]
    return MarkerRanges(
        log2[[gene for gene in genes if gene in log2]],
        confirmed.map(LINEAGE).reindex(log2.index).to_numpy(str),
    )


def confirmed_groups(context: Cohort, signature: Signature) -> dict[str, list[str]]:
    """The names of the confirmed tumours, by call."""
    samples = compared(context, signature).samples
    calls = samples["call"][samples["status"] == CONFIRMED]
    return {call: list(calls.index[calls == call]) for call in in_order(calls)}


def names_in(context: Cohort, cohort: Cohort, samples: list[str]) -> list[str]:
    """A set puts the cohort's name before a sample name that two of its members use."""
    index = context.samples.index
    return [name if name in index else f"{cohort.name}: {name}" for name in samples]


@remembered
def marker_status(move: Move, context: Cohort) -> pd.Series:
    """For each moved tumour: like its call, like both, like neither, or still like its label."""
    if not move.new_lineages:
        return pd.Series("no marker separates these types", list(move.moved))
    ranges, old, new = marker_ranges(context, move.signature), move.old_lineage, move.new_lineages
    names = names_in(context, move.cohort, list(move.moved))
    has_old = ranges.shows(old, move.telling_markers(old), new)[names]
    each_new = [ranges.shows(lineage, move.telling_markers(lineage), [old]) for lineage in new]
    has_new = pd.concat(each_new, axis=1).max(axis=1)[names]
    words = {
        (0, 1): f"like {move.call}",
        (1, 1): "like both",
        (0, 0): "like neither",
        (1, 0): f"still like {move.label}",
    }
    return pd.Series(
        [words.get(key, UNKNOWN) for key in zip(has_old, has_new, strict=True)], list(move.moved)
    )
