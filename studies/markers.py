"""Which genes differ between two groups of tumours? RankProd, calibrated and as published."""

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, mannwhitneyu

from analytics import rank_product
from analytics.parallel import Progress, in_parallel, unwatched
from data.cohort import Cohort
from data.errors import InputError, listed
from data.genes import symbols
from data.histology import in_order
from studies.jobs import heavy_work
from studies.memory import remembered, remembered_summary
from studies.moves import Move, marker_genes
from studies.selection import column_values, tumours

MOST_NAMED_GENES = 50
LARGEST_GROUP = 600
WILCOXON_GENES = 1000
# Ranks need a background of genes that do not change.
FEWEST_GENES_RANKED = 20
COLUMNS = ["gene", "log2_fold_change", "p", "p_published", "fdr", "rp_up", "rp_down", "test"]

Samples = tuple[str, ...]


def compare_groups(
    cohort: Cohort,
    first: Samples,
    second: Samples,
    genes: tuple[int, ...] | None,
    progress: Progress = unwatched,
) -> pd.DataFrame:
    """A row a gene by Entrez id, first group against second. `genes` None means every gene."""
    if not first or not second:
        raise InputError("There is no group of tumours to compare with.")
    first, second = _subsample(first), _subsample(second)
    everyone = tuple(sorted(first + second))
    a, b = (pd.Index(everyone).get_indexer(group) for group in (first, second))
    if genes is None:
        log2 = _complete(cohort, everyone)
        groups = log2.to_numpy()[:, a], log2.to_numpy()[:, b]
        product, p, test = rank_product.all_genes(*groups, progress), _wilcoxon(*groups), "Wilcoxon"
    else:
        log2, ranks = _named_ranks(cohort, everyone, genes)
        product, p, test = ranks.product(a, b), ranks.permutation_p(a, b), "RankProd permutations"
    change = log2.to_numpy()[:, a].mean(axis=1, dtype=float) - log2.to_numpy()[:, b].mean(
        axis=1, dtype=float
    )
    fdr = false_discovery_control(p) if len(p) else p
    columns = (
        symbols(log2.index),
        change,
        p,
        product.p_published,
        fdr,
        product.up,
        product.down,
        test,
    )
    table = pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)), log2.index)
    return table.assign(n=len(first), n_reference=len(second))


def _subsample(group: Samples) -> Samples:
    if len(group) <= LARGEST_GROUP:
        return group
    return tuple(np.random.default_rng(0).choice(sorted(group), LARGEST_GROUP, False).tolist())


def _complete(cohort: Cohort, samples: Samples) -> pd.DataFrame:
    log2 = cohort.complete(samples)
    if len(log2) < FEWEST_GENES_RANKED:
        raise InputError(
            f"RankProd needs {FEWEST_GENES_RANKED} genes with a value in every tumour; "
            f"{cohort.name} has {len(log2)}."
        )
    return log2


@remembered
@heavy_work()
def _named_ranks(
    cohort: Cohort, samples: Samples, genes: tuple[int, ...]
) -> tuple[pd.DataFrame, rank_product.PairRanks]:
    """Kept, because it serves every way to split these samples."""
    if len(genes) > MOST_NAMED_GENES:
        raise InputError(f"Name at most {MOST_NAMED_GENES} genes, or choose all.")
    log2 = _complete(cohort, samples)
    rows = log2.index.get_indexer(list(dict.fromkeys(genes)))
    rows = rows[rows >= 0]
    return log2.iloc[rows], rank_product.pair_ranks(log2.to_numpy(), rows)


def _wilcoxon(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    def of_block(start: int) -> np.ndarray:  # SciPy takes ten times a block's memory.
        a, b = (group[start : start + WILCOXON_GENES] for group in (first, second))
        return mannwhitneyu(a, b, axis=1, method="asymptotic").pvalue

    p = np.concatenate(in_parallel(of_block, range(0, len(first), WILCOXON_GENES)))
    return np.nan_to_num(p, nan=1)


def move_markers(move: Move, genes: tuple[int, ...] | None) -> pd.DataFrame:
    """Reclassified against confirmed. A gene of the rule itself is `circular`."""
    table = compare_groups(move.cohort, move.moved, move.confirmed, genes)
    return table.assign(
        label=move.label, call=move.call, circular=table.index.isin(move.signature.genes)
    )


@remembered_summary
def lineage_marker_tests(move: Move) -> pd.DataFrame:
    return move_markers(move, marker_genes(move.signature))


def column_markers(cohort: Cohort, column: str, genes: tuple[int, ...] | None) -> pd.DataFrame:
    """The later of a column's two values against the earlier."""
    values = column_values(cohort, column).dropna().astype(str)
    if column.lower() != "tissue":
        values = values[values.index.isin(tumours(cohort).samples.index)]
    levels = in_order(values)
    if len(levels) != 2:
        raise InputError(
            f"Column {column!r} must have two values among the tumours; it has"
            f" {listed(levels) or 'none'}."
        )
    reference, group = (tuple(values.index[values == level]) for level in levels)
    return compare_groups(cohort, group, reference, genes).assign(
        group=levels[1], reference=levels[0]
    )
