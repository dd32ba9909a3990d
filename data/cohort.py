"""A harmonized cohort, wherever its values live."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from data.cells import Cells

TEXT_FIELDS = ("patient", "tissue", "histology", "specimen", "stage", "sex", "treatment")
NUMERIC_FIELDS = ("age", "purity", "os_months", "os_event")
# Original columns that the answers to a blinded review add.
FIRST_LABEL, SECOND_LABEL = "first label", "second label"

# Entrez ids (None for every gene) and the positions of samples, to a new genes x samples frame of
# float32 log2 values.
ReadGenes = Callable[[Sequence[int] | None, np.ndarray], pd.DataFrame]


@dataclass(frozen=True)
class Provenance:
    """Where a cohort came from, and everything that was done to it."""

    sources: dict[str, str]  # File name to SHA-256.
    unit: str
    platform: str
    genes: int
    typical_level: float  # The median detected value: tells FPKM from FPKM-UQ, say.
    probe_prefix: str = ""  # Such as ILMN, which tells the array's maker.
    accession: str = ""
    imported: str = ""
    columns: dict[str, str] = field(default_factory=dict)
    steps: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    dropped: dict[str, list[str]] = field(default_factory=dict)
    choices: dict = field(default_factory=dict)  # The answers that settled the sample tables.
    citation: str = ""
    cells: int = 0
    simulated: bool = False


@dataclass(frozen=True)
class Cohort:
    """Equal, and hashed, by name and content, so that a cohort can key a cached result.

    `samples` has the harmonized fields, the `cohort` and `study` of each sample, `floor` (the
    log2 of half its smallest positive value), `offset` (its depth, where the unit leaves that in)
    and `order_problem` (why no pair rule applies).
    In `expression`, not detected is -inf, a gap is NaN, and a gene not measured has no row.
    """

    name: str
    content_id: str
    provenance: Provenance = field(compare=False, repr=False)
    samples: pd.DataFrame = field(compare=False, repr=False)
    original: pd.DataFrame = field(compare=False, repr=False)
    read: ReadGenes = field(compare=False, repr=False)
    cells: Callable[[Sequence[int] | None], Cells] | None = field(
        default=None, compare=False, repr=False
    )
    members: tuple["Cohort", ...] = field(default=(), compare=False, repr=False)

    @property
    def parts(self) -> tuple["Cohort", ...]:
        """The cohorts of a set, or else this one."""
        return self.members or (self,)

    @property
    def genes(self) -> pd.Index:
        return self.expression(None, []).index

    def _positions(self, samples: Sequence[str] | None) -> np.ndarray:
        names = self.samples.index
        found = np.arange(len(names)) if samples is None else names.get_indexer_for(list(samples))
        if (found < 0).any():
            raise KeyError(f"{self.name} lacks some of these samples")
        return found

    def expression(
        self, genes: Sequence[int] | None = None, samples: Sequence[str] | None = None
    ) -> pd.DataFrame:
        return self.read(genes, self._positions(samples))

    def measured(
        self, genes: Sequence[int] | None = None, samples: Sequence[str] | None = None
    ) -> pd.DataFrame:
        """Expression that compares between samples: not detected becomes the sample's floor,
        and its depth is taken out."""
        columns = self._positions(samples)
        log2 = self.read(genes, columns)
        values = log2.to_numpy()
        np.maximum(values, self.samples["floor"].to_numpy(np.float32)[columns], out=values)
        values -= self.samples["offset"].to_numpy(np.float32)[columns]
        return pd.DataFrame(values, log2.index, log2.columns)

    def complete(self, samples: Sequence[str], varying: bool = False) -> pd.DataFrame:
        """`measured`, for the genes that have no gap and, if asked, vary among these samples."""
        log2 = self.measured(samples=samples)
        values = log2.to_numpy()
        spread = np.ptp(values, axis=1)
        rows = np.flatnonzero(spread > 0 if varying else spread >= 0)
        for place in np.flatnonzero(rows != np.arange(len(rows))):  # In place: it may be large.
            values[place] = values[rows[place]]
        return pd.DataFrame(values[: len(rows)], log2.index[rows], log2.columns)

    @property
    def first_labels(self) -> set[str]:
        """The types among the labels that it was imported with, whichever are now the reference."""
        return set(self.original.get(FIRST_LABEL, self.samples["histology"]).dropna()) - {"normal"}


def read_frame(
    log2: pd.DataFrame, genes: Sequence[int] | None, columns: np.ndarray
) -> pd.DataFrame:
    """With its first argument given, the `ReadGenes` of a frame."""
    some = log2 if genes is None else log2[log2.index.isin(genes)]
    return pd.DataFrame(some.to_numpy().take(columns, axis=1), some.index, some.columns[columns])


def cohort_in_memory(
    name: str,
    expression: pd.DataFrame,
    samples: pd.DataFrame,
    original: pd.DataFrame,
    provenance: Provenance,
    cells: Cells | None = None,
) -> Cohort:
    values = np.ascontiguousarray(expression.to_numpy()).data
    content_id = content_digest(values, expression.index.to_frame(), samples, original)
    return Cohort(
        name,
        content_id,
        provenance,
        samples.assign(cohort=name),
        original,
        partial(read_frame, expression),
        cells.only if cells else None,
    )


def content_digest(values: bytes | memoryview, *tables: pd.DataFrame) -> str:
    digest = hashlib.sha256(values)
    for table in tables:
        digest.update(table.to_csv().encode())
    return digest.hexdigest()
