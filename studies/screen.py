"""Which genes go with survival? A Cox model for every gene."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from analytics.agreement import Z_95
from analytics.cox_screen import cox_of_each
from analytics.parallel import Progress, unwatched
from data.cohort import Cohort
from data.errors import InputError
from data.genes import symbols
from studies.patients import FollowUp, by_type, candidates, each_once
from studies.selection import Selection
from studies.subgroups import Subset
from studies.survival import SMALLEST_SPREAD

# Below it a few outliers carry the fit, and Wald's p-value is too small.
FEWEST_DETECTED = 0.25
# Genes are read in blocks, so memory does not grow with the store.
BLOCK_VALUES = 12_000_000


@dataclass(frozen=True)
class Screen:
    table: pd.DataFrame  # A row a gene, by p.
    selection: Selection
    genes_left_out: int


def scaled_genes(
    cohorts: tuple[Cohort, ...], patients: pd.DataFrame, genes: list[int] | None
) -> tuple[pd.DataFrame, np.ndarray]:
    """Genes x patients, per SD within cohort and type; and each gene's share detected."""
    places, peers = patients.groupby("cohort").indices, by_type(patients, "cohort")
    parts = {
        c: c.measured(genes, patients["sample"].iloc[places[c.name]])
        for c in cohorts
        if c.name in places
    }
    index = pd.Index(np.unique(np.concatenate([part.index for part in parts.values()])))
    z = np.full((len(index), len(patients)), np.nan)
    detected, measured = np.zeros((2, len(index)))
    for cohort, log2 in parts.items():
        rows, own = index.get_indexer(log2.index), places[cohort.name]
        values, samples = log2.to_numpy(), cohort.samples.index.get_indexer(log2.columns)
        floor, offset = (
            cohort.samples[name].to_numpy(np.float32)[samples] for name in ("floor", "offset")
        )
        detected[rows] += (values > floor - offset).sum(axis=1)
        measured[rows] += (~np.isnan(values)).sum(axis=1)
        for group in np.unique(peers[own]):
            columns = peers[own] == group
            z[np.ix_(rows, own[columns])] = _per_sd(values[:, columns].astype(float))
    return pd.DataFrame(z, index), detected / np.maximum(measured, 1)


def _per_sd(values: np.ndarray) -> np.ndarray:
    count = (~np.isnan(values)).sum(axis=1, keepdims=True)
    values -= np.nansum(values, axis=1, keepdims=True) / np.maximum(count, 1)
    spread = np.sqrt(np.nansum(values**2, axis=1, keepdims=True) / np.maximum(count - 1, 1))
    return values / np.where(spread > SMALLEST_SPREAD, spread, np.nan)


def screen(
    cohorts: tuple[Cohort, ...], subset: Subset, follow_up: FollowUp, progress: Progress = unwatched
) -> Screen:
    selection = each_once(candidates(cohorts, subset, follow_up))
    patients = selection.samples.assign(stratum=by_type(selection.samples, "study"))
    genes = np.unique(np.concatenate([cohort.genes for cohort in cohorts]))
    count, fits = len(genes) * len(patients) // BLOCK_VALUES + 1, []
    for done, block in enumerate(np.array_split(genes, count)):
        z, detected = scaled_genes(cohorts, patients, block.tolist() if count > 1 else None)
        progress((done + 0.5) / count)
        fits.append(cox_of_each(patients, z.to_numpy()).set_axis(z.index).assign(detected=detected))
        del z
    tried = pd.concat(fits)
    found = tried[tried["log_hr"].notna() & (tried["detected"] >= FEWEST_DETECTED)]
    if found.empty:
        raise InputError(
            f"No gene has a hazard ratio: the {len(patients):,} patients have"
            f" {patients['event'].sum()} {follow_up.event}s."
        )
    log_hr, error = found["log_hr"], found["error"]
    p = found["p"]
    table = pd.DataFrame(
        {
            "gene": symbols(found.index),
            "hr": np.exp(log_hr),
            "low": np.exp(log_hr - Z_95 * error),
            "high": np.exp(log_hr + Z_95 * error),
            "p": p,
            "fdr": false_discovery_control(p),
        }
    ).join(found[["n", "events"]].astype(int))
    return Screen(table.sort_values("p"), selection, len(tried) - len(found))
