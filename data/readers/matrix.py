"""An expression table: some columns of identifiers, and a numeric column for each sample."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from data.errors import InputError
from data.readers import limits
from data.readers.numbers import NO_AMPLIFICATION, NotANumberError, is_number, parse_numbers
from data.readers.streams import likely_size, open_text
from data.readers.text import (
    PREVIEW_ROWS,
    Row,
    Rows,
    distinct_names,
    file_stem,
    filled_width,
    is_missing,
    split_table,
)

if TYPE_CHECKING:
    from data.readers.cell_counts import CellCounts

BATCH_CELLS = 1_000_000
BATCH_ROWS = 100_000
# Numeric columns that describe the gene, not a sample.
ANNOTATION = re.compile(
    r"entrez.*|(ncbi.?)?gene.?id|(gene|exon|transcript|effective)?.?length|start|end|stop|width"
    r"|detection.?p.*|chr(om(osome)?)?|strand|description|(gene.?)?(name|symbol)",
    re.I,
)
ROW_IDENTIFIER = re.compile(r"ENSG\d{11}.*|.+_at|ILMN_\d+")


@dataclass(frozen=True)
class Matrix:
    """Values as the file has them: a row for each row of `identifiers`, a column a name.

    The other fields are what some formats also know.
    """

    identifiers: pd.DataFrame
    names: list[str]
    values: np.ndarray
    layout: str = "a table with samples in columns"
    unit: str | None = None
    samples: pd.DataFrame | None = None
    array: str = ""  # GEO's accession of the platform.
    cells: "CellCounts | None" = None  # Then each column of `values` sums a sample's cells.

    def transposed(self) -> "Matrix":
        names = list(self.identifiers.iloc[:, 0])
        return Matrix(
            pd.DataFrame({"gene": self.names}),
            names,
            self.values.T.copy(),
            "a table with samples in rows",
            self.unit,
        )


def read_table(path: Path) -> Matrix:
    with open_text(path) as text:
        header, rows = split_table(text, path.name)
        _count_first_if_large(path, max(filled_width(header) - 1, 1))
        return parse_matrix(header, rows, path.name)


def _count_first_if_large(path: Path, width: int) -> None:
    """Counting lines is far quicker than parsing up to a limit, and takes no memory."""
    most_rows = min(limits.VALUES.most // width, limits.ROWS.most)
    enough = most_rows * 2 * (width + 1)  # A digit and a separator for each cell.
    if path.stat().st_size * limits.PACKING.most > enough and likely_size(path) > 0.7 * enough:
        with open_text(path) as text:
            rows = sum(1 for _ in islice(split_table(text, path.name)[1].lines, most_rows + 1))
        limits.ROWS.check(rows, path.name)
        limits.VALUES.check(rows * width, path.name)


def parse_matrix(header: Row, rows: Iterator[Row], source: str) -> Matrix:
    if ROW_IDENTIFIER.fullmatch(header[0]) and all(
        map(is_number, header[1 : filled_width(header)])
    ):
        if filled_width(header) != 2:
            raise InputError(f"{source} has no header row with sample names.")
        rows, header = chain([header], rows), ["gene", file_stem(source)]
    # ArrayExpress has a second header row, such as "Reporter REF".
    preview = [row for row in first_rows(header, rows) if not row[0].endswith(" REF")]
    if not preview:
        raise InputError(f"{source} has a header but no rows of values.")
    header = header[: filled_width(header)]
    if np.median([filled_width(row) for row in preview]) == len(header) + 1:
        header = ["", *header]
    numeric = value_columns(header, preview)
    if not numeric:
        raise InputError(f"{source} has no column of numbers. Is it an expression table?")
    if unnamed := [i + 1 for i in numeric if not header[i]]:
        raise InputError(f"{source}: column {unnamed[0]} has values but no name.")
    return _read_values(header, numeric, preview, rows, source)


def first_rows(header: Row, rows: Iterator[Row]) -> list[Row]:
    return list(islice(rows, min(PREVIEW_ROWS, BATCH_CELLS // len(header))))


def value_columns(header: Row, preview: list[Row]) -> list[int]:
    numeric = [i for i in range(1, len(header)) if _is_sample(header[i], i, preview)]
    if len(numeric) < len(header) - 1 and _first_column_is_sample(header[0], preview):
        numeric.insert(0, 0)
    return numeric


def _is_sample(name: str, column: int, preview: list[Row]) -> bool:
    cells = [row[column] for row in preview if column < len(row) and not is_missing(row[column])]
    if ANNOTATION.fullmatch(name) or not (name or cells):
        return False
    return 2 * sum(map(is_number, cells)) >= len(cells)


def _first_column_is_sample(name: str, preview: list[Row]) -> bool:
    """Numbers that identify rows are whole and do not repeat."""
    cells = [row[0].strip() for row in preview]
    could_be_ids = all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)
    return bool(name) and any(cells) and not could_be_ids and _is_sample(name, 0, preview)


def _read_values(
    header: Row, numeric: list[int], preview: list[Row], rows: Iterator[Row], source: str
) -> Matrix:
    textual = sorted(set(range(len(header))).difference(numeric))
    names = [header[i] for i in numeric]

    def split_fully(some: Iterable[Row]) -> Iterator[tuple[Row, str]]:
        for row in complete_rows(some, len(header), source):
            yield [row[i] for i in textual], "\n".join([row[i] for i in numeric])

    def split_quickly(rest: Rows) -> Iterator[tuple[Row, str]]:
        """Where the values fill the end of an unquoted line, they need not become cells."""
        for line in rest.lines:
            *labels, values = line.rstrip("\n").split(rest.separator, len(textual))
            if (
                '"' not in line
                and len(labels) == len(textual)
                and values.count(rest.separator) == len(names) - 1
            ):
                yield labels, values.replace(rest.separator, "\n")
            else:
                row = next(Rows(chain([line], rest.lines), rest.separator, source))
                yield from split_fully([row])

    values_come_last = textual[-1] < numeric[0]
    rest = split_quickly(rows) if isinstance(rows, Rows) and values_come_last else split_fully(rows)
    records = chain(split_fully(preview), rest)
    identifiers: list[Row] = []
    values = bytearray()
    while batch := list(islice(records, min(BATCH_CELLS // len(header), BATCH_ROWS))):
        identifiers += [[label.strip() for label in labels] for labels, _ in batch]
        limits.ROWS.check(len(identifiers), source)
        limits.VALUES.check(len(identifiers) * len(names), source)
        limits.TEXT_FIELDS.check(len(identifiers) * len(textual), source)
        lines = [line for _, line in batch]
        values += _parse_batch(lines, identifiers[-len(lines) :], names, source).data
    if not identifiers:
        raise InputError(f"{source} has a header but no rows of values.")
    return Matrix(
        pd.DataFrame(identifiers, columns=distinct_names([header[i] for i in textual])),
        names,
        np.frombuffer(values, np.float32).reshape(len(identifiers), len(names)),
    )


def complete_rows(rows: Iterable[Row], width: int, source: str) -> Iterator[Row]:
    for row in rows:
        if len(row) == width or (len(row) > width and filled_width(row) <= width):
            yield row
        elif filled_width(row) > 1:  # A lone cell is a footnote.
            raise InputError(
                f"{source}: row {row[0][:60]!r} has {len(row)} cells, the header {width}. "
                "The file may be cut off, or a cell may have been lost."
            )


def _parse_batch(lines: list[str], rows: list[Row], names: list[str], source: str) -> np.ndarray:
    try:
        text = "\n".join(lines)
        values = parse_numbers(text, source)
        plausible = not np.isposinf(values).any() or NO_AMPLIFICATION in text.lower()
        if len(values) == len(lines) * len(names) and plausible:
            return values
    except NotANumberError:
        pass
    for line, row in zip(lines, rows, strict=True):
        for cell, name in zip(line.split("\n"), names, strict=False):
            if not is_missing(cell) and (not is_number(cell) or cell.lower().startswith("inf")):
                raise InputError(
                    f"{source}: {cell[:60]!r} in row {row[0]!r}, column {name!r}, is not a number."
                )
    raise InputError(f"{source} has numbers that are too large, or written in several ways.")
