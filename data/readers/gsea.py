"""The Broad Institute's GCT matrices and CLS labels."""

import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pandas as pd

from data.errors import InputError
from data.readers import limits
from data.readers.matrix import Matrix, parse_matrix
from data.readers.streams import open_text, read_lines
from data.readers.text import all_rows, split_table, text_frame


def is_gct(head: bytes) -> bool:
    return bool(re.match(rb"(\xef\xbb\xbf)?#1\.[23]\s", head))


def read_gct(path: Path) -> Matrix:
    with open_text(path) as text:
        next(text, "")
        # Version 1.3 adds the numbers of gene annotations and of sample annotations.
        sizes = [int(size) for size in re.findall(r"\d{1,18}", next(text, "")[:1000])]
        if len(sizes) not in (2, 4):
            raise InputError(f"{path.name} lacks the line that gives a GCT file's size.")
        limits.SAMPLES.check(sizes[1], path.name)
        limits.VALUES.check(sizes[0] * sizes[1], path.name)
        header, rows = split_table(text, path.name)
        described = all_rows(islice(rows, sizes[3] if len(sizes) == 4 else 0), path.name)
        first = min(1 + (sizes[2] if len(sizes) == 4 else 1), len(header))
        header[1:first] = ["description"] * (first - 1)
        matrix = parse_matrix(header, rows, path.name)
    if list(matrix.values.shape) != sizes[:2]:
        raise InputError(
            f"{path.name} promises {sizes[0]:,} x {sizes[1]:,} values but has"
            f" {matrix.values.shape[0]:,} x {matrix.values.shape[1]:,}."
        )
    by_sample = [
        list(cells) for cells in zip(*(row[first:] for row in (header, *described)), strict=False)
    ]
    samples = (
        text_frame(["id", *(row[0] for row in described)], by_sample, path.name)
        if described
        else None
    )
    return replace(matrix, layout="a GCT file", samples=samples)


def is_cls(head: bytes) -> bool:
    return bool(re.match(rb"(\xef\xbb\xbf)?\d+[ \t]+\d+[ \t]+1\s+#", head))


def read_cls(path: Path, samples: list[str]) -> pd.DataFrame:
    """A CLS file names no sample: its labels are in the order of the matrix's columns."""
    lines = [line.lstrip("#").split() for line in read_lines(path) if line.strip()]
    if len(lines) < 3:
        raise InputError(f"{path.name} lacks a CLS file's line of classes, or its labels.")
    classes, labels = lines[1], [label for line in lines[2:] for label in line]
    if len(labels) != len(samples):
        raise InputError(f"{path.name} has {len(labels)} labels for {len(samples)} samples.")
    if not set(labels) <= set(classes):
        # Numbers count the classes from 0; other symbols name them in order of appearance.
        numbers = [str(number) for number in range(len(classes))]
        symbols = numbers if set(labels) <= set(numbers) else list(dict.fromkeys(labels))
        if len(symbols) != len(classes):
            raise InputError(f"{path.name} names {len(classes)} classes but uses {len(symbols)}.")
        labels = list(map(dict(zip(symbols, classes, strict=True)).__getitem__, labels))
    return pd.DataFrame({"sample": samples, "class": labels})
