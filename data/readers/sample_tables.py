"""Sample tables, with what GEO, ArrayExpress and the GDC do to them undone."""

import re
from pathlib import Path

import pandas as pd

from data.readers.geo import expand_characteristics, is_series_matrix, read_series
from data.readers.streams import first_bytes
from data.readers.text import distinct_names, file_stem, read_text_table

SDRF_FIELD = re.compile(r"(?:Characteristics|Factor ?Value) ?\[(.{1,300})\]", re.I)
SDRF_PLUMBING = re.compile(r"(Term Source REF|Term Accession Number|Protocol REF)( \(\d+\))?")


def read_sample_table(path: Path) -> pd.DataFrame:
    if is_series_matrix(first_bytes(path)):
        return read_series(path).samples
    table = expand_characteristics(read_text_table(path), path.name)
    table = table.drop(columns=list(filter(SDRF_PLUMBING.fullmatch, table)))
    table.columns = distinct_names([SDRF_FIELD.sub(r"\1", name) for name in table])
    # The GDC gives the living and the dead their times in different columns.
    died, seen = (
        table.filter(regex=rf"(^|\.)days_to_{end}$") for end in ("death", "last_follow_?up")
    )
    if len(died.columns) and len(seen.columns) and "OS.time" not in table:
        table["os_days"] = died.iloc[:, 0].where(died.iloc[:, 0].notna(), seen.iloc[:, 0])
    return table


def names_from_sheets(names: list[str], tables: list[pd.DataFrame]) -> list[str]:
    """GDC files are named by code; a sample sheet has their barcodes. Aliquots get a number."""
    barcodes = {
        file_stem(file): sample
        for table in tables
        if {"File Name", "Sample ID", "Case ID"} <= set(table)
        for file, sample in table[["File Name", "Sample ID"]].dropna().to_numpy()
    }
    if not barcodes:
        return names
    renamed = pd.Series([barcodes.get(name, name) for name in names], names).sort_index()
    repeat = renamed.groupby(renamed).cumcount()
    numbered = dict(
        zip(
            renamed.index,
            renamed.where(repeat == 0, renamed + "." + repeat.astype(str)),
            strict=True,
        )
    )
    return [numbered[name] for name in names]
