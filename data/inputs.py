"""Read all of a cohort's files, whatever their formats, into expression and sample tables."""

import hashlib
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from data.cells import join_cells
from data.errors import InputError, counted
from data.harmonize.clinical import SampleTable
from data.harmonize.expression import Expression, check_sample_names, harmonize_expression
from data.harmonize.units import named_unit
from data.readers import affymetrix, gsea, limits, single_cell
from data.readers.containers import contents, is_archive, is_workbook
from data.readers.formats import EXPRESSION, PLATFORM, SAMPLES, guess_role, read_matrix
from data.readers.matrix import Matrix
from data.readers.platform import read_platform
from data.readers.sample_tables import names_from_sheets, read_sample_table
from data.readers.streams import first_bytes
from data.readers.text import file_stem

ALL_FILES = "The set of files"


@dataclass(frozen=True)
class Files:
    expression: tuple[Path, ...]
    sample_tables: tuple[Path, ...] = ()
    platform: Path | None = None
    unit: str | None = None


@dataclass(frozen=True)
class Inputs:
    expression: Expression
    tables: list[SampleTable]
    sources: dict[str, str]  # Checksums by file name, the expression first.


def read_inputs(files: Files, progress: Callable[[float], None] = lambda _: None) -> Inputs:
    unit = named_unit(files.unit) if files.unit else None
    with tempfile.TemporaryDirectory(prefix="lungtype-") as scratch, ThreadPoolExecutor(1) as pool:
        paths = _by_role(files, Path(scratch))
        # The small files come first, so that a mistake in them shows at once.
        labels = [path for path, _ in paths[SAMPLES] if gsea.is_cls(first_bytes(path))]
        tables = list(_sample_tables([file for file in paths[SAMPLES] if file[0] not in labels]))
        platform = read_platform(paths[PLATFORM][-1][0]) if paths[PLATFORM] else None
        matrices = _read_matrices([path for path, _ in paths[EXPRESSION]], progress)
        sources = pool.submit(_checksums, [path for role in paths.values() for path, _ in role])
        parts = []
        for source, matrix in matrices:
            if matrix.samples is not None:
                tables.insert(0, SampleTable(source, matrix.samples))
            names = names_from_sheets(matrix.names, [given.table for given in tables])
            parts.append(harmonize_expression(replace(matrix, names=names), source, platform, unit))
        expression = _side_by_side(parts)
        tables += [SampleTable(p.name, gsea.read_cls(p, list(expression.log2))) for p in labels]
    return Inputs(expression, tables, sources.result())


def _sample_tables(files: list[tuple[Path, bool]]) -> Iterator[SampleTable]:
    for path, only_found in files:
        try:
            yield SampleTable(path.name, read_sample_table(path), only_found)
        except InputError:
            if not only_found:  # Otherwise it may be a sheet of notes.
                raise


def role_of(path: Path) -> str:
    """A guess at what a file is for. An archive or workbook has the role of its main content."""
    if not is_workbook(path):
        return EXPRESSION if is_archive(path) else guess_role(path)
    with tempfile.TemporaryDirectory(prefix="lungtype-") as scratch:
        roles = [guess_role(sheet) for sheet in contents(path, Path(scratch)) or []]
    return min(roles, key=[EXPRESSION, PLATFORM, SAMPLES].index, default=EXPRESSION)


def _by_role(files: Files, scratch: Path) -> dict[str, list[tuple[Path, bool]]]:
    """Each role's files, and whether each was only found beside others."""
    given = {EXPRESSION: files.expression, SAMPLES: files.sample_tables}
    given[PLATFORM] = (files.platform,) if files.platform else ()
    paths: dict[str, list[tuple[Path, bool]]] = {role: [] for role in given}
    for role, path in [(kind, file) for kind, chosen in given.items() for file in chosen]:
        inside = contents(path, scratch)
        if inside is None:
            paths[role].append((path, False))
            continue
        guessed = defaultdict(list)
        for file in inside:
            guessed[guess_role(file)].append(file)
        own = guessed.pop(role, [])
        if is_workbook(path):  # Further sheets of values are usually other versions of the first.
            own = own[:1] or inside[:1]
        if not own:
            raise InputError(f"{path.name} holds no {role} file.")
        paths[role] += [(file, False) for file in own]
        if role == EXPRESSION:
            for other in (SAMPLES, PLATFORM):
                paths[other] += [(file, True) for file in guessed[other] if file not in own]
    if not paths[EXPRESSION]:
        raise InputError("None of the files holds expression values.")
    return paths


def _read_matrices(
    paths: list[Path], progress: Callable[[float], None]
) -> list[tuple[str, Matrix]]:
    heads = {path: first_bytes(path, 8) for path in paths}
    scans = [path for path in paths if affymetrix.is_scan(heads[path])]
    if scans:
        layouts = [path for path in paths if affymetrix.is_layout(heads[path])]
        return [(counted(len(scans), "CEL file"), _summarize_scans(scans, layouts, progress))]
    # Files with the same rows, such as one for each sample, are harmonized as one table.
    groups: list[tuple[str, list[Matrix]]] = []
    tables = [path for path in paths if not single_cell.is_companion(path)]
    if not tables:
        raise InputError(
            f"{paths[0].name} only names the rows or columns of a matrix.mtx. Give that."
        )
    values = cells = 0
    for done, path in enumerate(tables):
        progress(done / len(tables))
        matrix = read_matrix(path)
        if len(tables) > 1 and matrix.names[0].lower() in (
            "value",
            "count",
            "counts",
            "tpm",
            "fpkm",
        ):
            matrix = replace(matrix, names=[file_stem(path.name)], values=matrix.values[:, :1])
        values += matrix.values.size
        if matrix.cells:
            cells, values = cells + len(matrix.cells.table), values + matrix.cells.size
        if done:
            limits.VALUES.check(values, ALL_FILES)
            limits.CELLS.check(cells, ALL_FILES)
        if groups and _same_rows(groups[-1][1][0], matrix):
            groups[-1][1].append(replace(matrix, identifiers=groups[-1][1][0].identifiers))
        else:
            groups.append((path.name, [matrix]))
    return [(source, _stacked(matrices)) for source, matrices in groups]


def _same_rows(a: Matrix, b: Matrix) -> bool:
    plain = all(matrix.samples is None and matrix.cells is None for matrix in (a, b))
    return plain and a.unit == b.unit and a.identifiers.equals(b.identifiers)


def _stacked(matrices: list[Matrix]) -> Matrix:
    if len(matrices) == 1:
        return matrices[0]
    names = [name for matrix in matrices for name in matrix.names]
    return replace(matrices[0], names=names, values=np.hstack([m.values for m in matrices]))


def _summarize_scans(
    scans: list[Path], layouts: list[Path], progress: Callable[[float], None]
) -> Matrix:
    from data.harmonize.rma import rma

    if len(layouts) != 1:
        raise InputError("CEL files need their array's layout: add one .CDF file to them.")
    probe_sets, size = affymetrix.read_layout(layouts[0])
    cells = np.concatenate(list(probe_sets.values()))
    limits.VALUES.check(len(scans) * len(cells), ALL_FILES)
    probes = np.empty((len(scans), len(cells)))
    for done, path in enumerate(scans):
        progress(done / len(scans))
        intensities = affymetrix.read_scan(path)
        if len(intensities) != size:
            raise InputError(
                f"{path.name} is from another array than the layout {layouts[0].name}."
            )
        probes[done] = intensities[cells]
        if not np.abs(probes[done]).max() < 2**20 or len(np.unique(probes[done])) < 100:
            raise InputError(f"{path.name} is blank or damaged.")
    values = rma(probes, np.array(list(map(len, probe_sets.values())))).astype(np.float32)
    names = [file_stem(path.name) for path in scans]
    return Matrix(
        pd.DataFrame({"probe": list(probe_sets)}), names, values, "CEL files, through RMA", "log2"
    )


def _side_by_side(parts: list[Expression]) -> Expression:
    """Several files' samples as one table. A gene that a file lacks is a gap there."""
    if len(parts) == 1:
        return parts[0]
    if len(units := {part.unit for part in parts}) > 1:
        raise InputError(
            f"The files differ in unit ({', '.join(sorted(units))}). Import each as its own cohort."
        )
    quality = pd.concat([part.quality for part in parts])
    check_sample_names(list(quality.index), ALL_FILES)
    genes = set().union(*(part.log2.index for part in parts))
    limits.VALUES.check(len(genes) * len(quality), ALL_FILES)
    cells = [part.cells for part in parts if part.cells]
    return replace(
        parts[0],
        log2=pd.concat([part.log2 for part in parts], axis=1).sort_index(),
        quality=quality,
        steps=list(dict.fromkeys(step for part in parts for step in part.steps)),
        cells=join_cells(cells) if cells else None,
    )


def _checksums(paths: list[Path]) -> dict[str, str]:
    checksums = {}
    for path in paths:
        with path.open("rb") as file:
            checksums[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return checksums
