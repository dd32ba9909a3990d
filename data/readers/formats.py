"""Tell files apart by their content. A new format is one reader and one line here."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from data.harmonize.columns import COLUMN_NAMES, columns_named
from data.harmonize.gene_rows import identify
from data.readers import affymetrix, geo, gsea, nanostring, qpcr, quantifiers, single_cell
from data.readers.matrix import Matrix, first_rows, read_table, value_columns
from data.readers.platform import ENTREZ_COLUMN, PROBE_COLUMN, SYMBOL_COLUMN
from data.readers.streams import first_bytes, open_text
from data.readers.text import split_table

EXPRESSION, SAMPLES, PLATFORM = "expression", "samples", "platform"

FORMATS: tuple[tuple[Callable[[bytes], bool], Callable[[Path], Matrix]], ...] = (
    (single_cell.is_hdf5, single_cell.read_hdf5),
    (single_cell.is_matrix_market, single_cell.read_matrix_market),
    (geo.is_series_matrix, geo.read_series_matrix),
    (gsea.is_gct, gsea.read_gct),
    (quantifiers.is_quantifier_output, quantifiers.read_quantifier_output),
    (nanostring.is_nanostring, nanostring.read_nanostring),
    (qpcr.is_qpcr, qpcr.read_qpcr),
)


def read_matrix(path: Path) -> Matrix:
    head = first_bytes(path)
    return next((read for matches, read in FORMATS if matches(head)), read_table)(path)


def guess_role(path: Path) -> str:
    """Whether a file holds expression, describes samples, or maps probes to genes."""
    head = first_bytes(path)
    if geo.is_series_matrix(head):
        return EXPRESSION if geo.read_series(path).has_values else SAMPLES
    if gsea.is_cls(head):
        return SAMPLES
    if re.match(rb"\^(Annotation|PLATFORM)", head):
        return PLATFORM
    known = (affymetrix.is_scan, affymetrix.is_layout, *(matches for matches, _ in FORMATS))
    if any(matches(head) for matches in known) or single_cell.is_companion(path):
        return EXPRESSION
    return _role_of_table(path)


def _role_of_table(path: Path) -> str:
    with open_text(path) as text:
        header, rows = split_table(text, path.name)
        preview = first_rows(header, rows)
    numeric = value_columns(header, preview) if preview else []
    has_fractions = any(
        re.search(r"[.,]", row[i]) for row in preview for i in numeric if i < len(row)
    )
    names_genes = any(ENTREZ_COLUMN.fullmatch(c) or SYMBOL_COLUMN.fullmatch(c) for c in header[1:])
    if PROBE_COLUMN.fullmatch(header[0]) and names_genes and not has_fractions:
        return PLATFORM
    clinical = tuple(pattern for patterns in COLUMN_NAMES.values() for pattern in patterns)
    if not numeric or not columns_named(clinical, pd.Index(header[1:])):
        return EXPRESSION if numeric else SAMPLES
    # Annotation columns such as `type` and `source` also stand beside expression.
    candidates = ([row[0] for row in preview], [header[i] for i in numeric])
    found = (identify(names, None) for names in candidates)
    names_are_genes = any(f.id_type != "Entrez id" and f.found > 0.5 * len(f.entrez) for f in found)
    return EXPRESSION if names_are_genes else SAMPLES
