"""From a parsed table to log2 values with one row a gene."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.cells import Cells
from data.errors import InputError, counted, listed
from data.harmonize.depth import sample_offsets
from data.harmonize.gene_order import CENTRED, sample_quality
from data.harmonize.gene_rows import NO_GENE, identify_genes, merge_rows
from data.harmonize.units import NEEDS_LENGTH, UNITS, detect_unit, gene_lengths, to_log2
from data.readers import limits
from data.readers.matrix import Matrix


class NoGenesError(InputError):
    """No row names a gene. `centred_samples` is set if the values are ratios besides."""

    def __init__(self, message: str, centred_samples: list[str], array: str) -> None:
        super().__init__(message)
        self.centred_samples = centred_samples
        self.array = array  # The platform that the file names, if it does.


@dataclass(frozen=True)
class Expression:
    """Genes x samples, and for each sample its `floor`, `level` and `order_problem`."""

    log2: pd.DataFrame
    quality: pd.DataFrame
    unit: str
    platform: str  # The platform table's name, or else the kind of gene id.
    steps: list[str]
    dropped: dict[str, list[str]]
    probe_prefix: str
    cells: Cells | None = None


def harmonize_expression(
    matrix: Matrix, source: str, platform: pd.Series | None, given_unit: str | None
) -> Expression:
    """Overwrites `matrix.values`, since a copy of a large table may not fit in memory."""
    matrix, rows = identify_genes(matrix, platform)
    names, values, entrez = matrix.names, matrix.values, rows.entrez.copy()
    check_sample_names(names, source)
    if np.isnan(values).all():
        raise InputError(f"{source} holds no values.")
    if not rows.found:
        raise _no_genes(matrix, source, platform)
    unit = given_unit or matrix.unit or detect_unit(values, entrez, is_array=platform is not None)
    dropped = dict(rows.dropped)
    if unit in NEEDS_LENGTH:
        no_length = (entrez != NO_GENE) & np.isnan(gene_lengths(entrez))
        dropped["no known gene length"] = list(matrix.identifiers.iloc[no_length, 0])
        entrez[no_length] = NO_GENE
    converted = to_log2(values, entrez, unit)
    log2, genes = merge_rows(values, entrez)
    if not np.isfinite(log2).any():
        raise InputError(f"{source} has no detected value of a known gene.")
    quality = sample_quality(log2, genes, unit, given_unit is not None).set_axis(names)
    quality["offset"], scaling = sample_offsets(log2, genes, unit)
    steps = [
        f"Read {matrix.layout}.",
        f"Unit {'given' if given_unit else 'detected'}: {UNITS[unit]}.",
        *converted,
        *scaling,
        f"Mapped {np.count_nonzero(entrez):,} of {counted(len(entrez), 'row')} by {rows.id_type} "
        f"to {counted(len(genes), 'gene')}; a gene's rows are averaged on the log scale.",
    ]
    frame = pd.DataFrame(log2, pd.Index(genes, name="entrez"), pd.Index(names, name="sample"))
    prefix = (
        ""
        if platform is None
        else str(platform.index.str.partition("_").get_level_values(0).value_counts().index[0])
    )
    cells = matrix.cells.by_gene(entrez) if matrix.cells else None
    platform_name = rows.id_type if platform is None else str(platform.name)
    return Expression(frame, quality, unit, platform_name, steps, dropped, prefix, cells)


def check_sample_names(names: list[str], source: str) -> None:
    limits.SAMPLES.check(len(names), source)
    index = pd.Index(names)
    if index.has_duplicates:
        raise InputError(
            f"{source} has duplicate sample names: {listed(index[index.duplicated()])}."
        )
    if "" in index:
        raise InputError(f"{source} has a sample without a name.")


def _no_genes(matrix: Matrix, source: str, platform: pd.Series | None) -> NoGenesError:
    advice = (
        "Rows need gene symbols, Entrez ids or Ensembl ids; for probes, give --platform"
        f"{' ' * bool(matrix.array)}{matrix.array}."
        if platform is None
        else f"The platform table {platform.name} has probes such as {listed(platform.index[:2])}."
    )
    no_ids = np.zeros(len(matrix.values), int)
    centred = set(sample_quality(matrix.values, no_ids, "log2", True)["order_problem"]) == {CENTRED}
    return NoGenesError(
        f"{source} has no known genes: its rows are named "
        f"{listed(matrix.identifiers.iloc[:, 0], 3)}. {advice}",
        matrix.names if centred else [],
        matrix.array if platform is None else "",
    )
