"""Which tumours are most worth a second look? Those on which signatures unite against the label."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.cohort import Cohort
from data.histology import NO_CALL
from data.signatures import Signature, find_signature, signatures
from studies.comparison import RECLASSIFIED, UNSCORED, compared
from studies.concordance import concordance
from studies.library import Library
from studies.marker_status import marker_status
from studies.memory import remembered_summary
from studies.moves import moves
from studies.selection import largest_first, tumours

# `histology` only repeats two of these, and the site of origin is no matter of histology.
REVIEWERS = ("krt5-agr2", "adc-scc", "c2dx", "ne-panel")
COLUMNS = [
    "sample",
    "cohort",
    "label",
    "call",
    "agreeing",
    "with_pathologist",
    "marker_status",
    "borderline",
]


def reviewers() -> tuple[Signature, ...]:
    own = [found for found in signatures().values() if found.is_own and not found.is_risk]
    return (*map(find_signature, REVIEWERS), *own)


def call_column(signature: Signature) -> str:
    return f"own: {signature.id}" if signature.is_own else signature.id


@dataclass(frozen=True)
class Review:
    table: pd.DataFrame  # Ranked.
    tumours: int
    not_transferring: list[str]


def _opinions(cohort: Cohort, context: Cohort, signature: Signature) -> pd.DataFrame:
    """A signature's calls on the classes to which it transfers."""
    result = concordance(cohort, signature)
    samples = compared(cohort, signature).samples
    counts = ~samples["status"].isin([UNSCORED, NO_CALL]) & ~samples["histology"].isin(
        result.doubtful_labels
    )
    status = {
        name: word
        for move in moves(cohort, signature)
        for name, word in marker_status(move, context).items()
    }
    opinions = samples.loc[counts, ["histology", "call", "status", "borderline"]]
    return opinions.assign(signature=signature.id, marker_status=opinions.index.map(status))


@remembered_summary
def _candidates(cohort: Cohort, context: Cohort, panel: tuple[Signature, ...]) -> pd.DataFrame:
    opinions = pd.concat([_opinions(cohort, context, signature) for signature in panel])
    opinions = opinions.reset_index(names="sample")
    is_against = opinions["status"] == RECLASSIFIED
    votes = (
        opinions[is_against]
        .groupby(["sample", "call"], as_index=False)
        .agg(
            label=("histology", "first"),
            agreeing=("call", "size"),
            marker_status=("marker_status", "first"),
            borderline=("borderline", "all"),
        )
    )
    table = votes.sort_values("agreeing", ascending=False, kind="stable").drop_duplicates("sample")
    calls = opinions.pivot(index="sample", columns="signature", values="call")
    calls = calls.reindex(index=table["sample"], columns=[each.id for each in panel])
    table = table.assign(cohort=cohort.name, with_pathologist=0)
    for each in panel:
        own = calls[each.id].to_numpy(object)
        agrees = own == table["label"].map(each.expected_call).to_numpy(object)
        # "non-NE" says nothing of ADC against SCC, and nor do those two of NE.
        table["with_pathologist"] += agrees & table["call"].isin(each.classes)
        table[call_column(each)] = np.where(pd.isna(own), "", own)
    return table[[*COLUMNS, *map(call_column, panel)]]


def second_look(library: Library, cohorts: tuple[Cohort, ...]) -> Review:
    """Ranked by signatures that agree, then by fewest dissenters, own markers, and a clear call."""
    seen: set[tuple[str, str]] = set()
    tables, skipped, panel = [], [], reviewers()
    for cohort in largest_first(cohorts):
        samples = tumours(cohort).samples
        keys = list(zip(samples["study"], samples["patient"], strict=True))
        fresh = samples.index[[key not in seen for key in keys]]
        seen.update(keys)
        found = _candidates(cohort, library.context(cohort), panel)
        tables += [found[found["sample"].isin(fresh)]] * bool(len(found))
        for signature in panel:
            skipped += [
                f"{signature.name} on {label} in {cohort.name}"
                for label in concordance(cohort, signature).doubtful_labels
            ]
    table = pd.concat(tables) if tables else found.iloc[:0]
    status = table["marker_status"].astype(str)
    doubt = 2 * status.str.startswith("still").astype(int) + (
        status != "like " + table["call"]
    ).astype(int)
    order = {
        "agreeing": False,
        "with_pathologist": True,
        "doubt": True,
        "borderline": True,
        "sample": True,
    }
    table = table.assign(doubt=doubt).sort_values(list(order), ascending=list(order.values()))
    table.insert(1, "rank", range(1, len(table) + 1))
    return Review(table.drop(columns="doubt").reset_index(drop=True), len(seen), skipped)
