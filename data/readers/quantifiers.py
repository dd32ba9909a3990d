"""One sample's output of a gene quantifier: GDC's STAR counts, or RSEM."""

import re
from dataclasses import replace
from pathlib import Path

from data.errors import InputError
from data.readers.matrix import Matrix, complete_rows, parse_matrix
from data.readers.streams import open_text
from data.readers.text import file_stem, head_lines, names_column, split_table

# The column to take, best first, with its unit. The quantifier's own gene lengths beat ours.
COLUMNS = {
    "tpm.unstranded": ("GDC STAR counts", "linear"),
    "tpm": ("RSEM results", "linear"),
    "scaled.estimate": ("RSEM results", "linear"),
    "normalized.count": ("RSEM results", "counts"),
}
GENE = "gene.id"


def is_quantifier_output(head: bytes) -> bool:
    values = "|".join(COLUMNS)
    return any(names_column(line, GENE) and names_column(line, values) for line in head_lines(head))


def read_quantifier_output(path: Path) -> Matrix:
    with open_text(path) as text:
        header, rows = split_table(text, path.name)
        place = {
            name: i
            for name in (GENE, *COLUMNS)
            for i, title in enumerate(header)
            if re.fullmatch(name, title, re.I)
        }
        if GENE not in place or len(place) < 2:
            raise InputError(f"{path.name} has more than one header row.")
        column = list(place)[1]
        cells = (
            [row[place[GENE]], row[place[column]]]
            for row in complete_rows(rows, len(header), path.name)
        )
        # STAR's rows of unmapped reads have no TPM.
        matrix = parse_matrix(
            ["gene", file_stem(path.name)], (row for row in cells if row[1]), path.name
        )
    if column == "scaled.estimate":  # A share of the transcripts: TPM over a million.
        if (abs(matrix.values) > 1e9).any():
            raise InputError(f"{path.name} has scaled estimates that are far too large.")
        matrix.values[:] *= 1e6
    layout, unit = COLUMNS[column]
    return replace(matrix, layout=f"{layout} (column {header[place[column]]})", unit=unit)
