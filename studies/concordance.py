"""How well does a signature agree with the pathologist, in each cohort and overall?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.agreement import Share, kappa, pooled_share, wilson
from data.cohort import Cohort
from data.histology import NO_CALL, in_order, members
from data.signatures import Signature, published_counts
from studies.calls import classify
from studies.comparison import CONFIRMED, RECLASSIFIED, UNSCORED, compared
from studies.memory import remembered_summary
from studies.selection import largest_first, stacked

TRANSFER_LIMIT = 0.2


@dataclass(frozen=True)
class Tally:
    concordant: int
    reclassified: int
    no_call: int = 0

    @property
    def called(self) -> int:
        return self.concordant + self.reclassified

    @property
    def n(self) -> int:
        return self.called + self.no_call

    @property
    def agreement(self) -> Share:
        return wilson(self.concordant, self.called)

    def as_row(self) -> dict[str, float]:
        share = self.agreement
        return {
            "n": self.n,
            "concordant": self.concordant,
            "reclassified": self.reclassified,
            "no_call": self.no_call,
            "concordance": share.value,
            "low": share.low,
            "high": share.high,
        }


@dataclass(frozen=True)
class Concordance:
    cohort: Cohort
    not_scored: int
    tally: Tally
    by_label: dict[str, Tally]
    kappa: float
    published: Tally | None
    is_training: bool
    main_reason: str  # Why tumours got no call, most often.

    @property
    def doubtful_labels(self) -> list[str]:
        """The classes of which so many disagree that the signature may not transfer here."""
        return [k for k, t in self.by_label.items() if t.reclassified > TRANSFER_LIMIT * t.called]


@dataclass(frozen=True)
class Overall:
    """Without the signature's training cohorts, and with each patient once."""

    left_out_sentence: str
    used: list[str]  # The cohorts that have a tumour in it.
    by_counts: Tally
    random_effects: Share | None
    i_squared: float
    cohorts: int
    by_specimen: dict[str, Tally]


def _tally(status: np.ndarray) -> Tally:
    return Tally(*(int((status == kind).sum()) for kind in (CONFIRMED, RECLASSIFIED, NO_CALL)))


def _tallies(status: np.ndarray, groups: pd.Series) -> dict[str, Tally]:
    places = groups.groupby(groups.to_numpy()).indices
    return {group: _tally(status[places[group]]) for group in in_order(places)}


@remembered_summary
def concordance(cohort: Cohort, signature: Signature, raw: bool = False) -> Concordance:
    samples = compared(cohort, signature, raw).samples
    status, labels, calls = samples["status"].to_numpy(), samples["histology"], samples["call"]
    is_scored = status != UNSCORED
    is_called = is_scored & (status != NO_CALL)
    tally, by_label = _tally(status), _tallies(status[is_scored], labels[is_scored])
    notes = samples["note"][status == NO_CALL if tally.no_call else calls == NO_CALL]
    paper = published_counts()
    paper = paper[
        (paper["signature"] == signature.id)
        & (paper["accession"] == cohort.provenance.accession)
        & paper["label"].isin(cohort.first_labels & set(by_label))
    ]
    n, moved = int(paper["n"].sum()), int(paper["reclassified"].sum())
    return Concordance(
        cohort,
        int((~is_scored).sum()),
        tally,
        by_label,
        kappa(labels[is_called].map(signature.expected_call), calls[is_called]),
        Tally(n - moved, moved) if n else None,
        signature.has_seen(cohort.provenance),
        str(notes.mode().iloc[0]) if len(notes) else "",
    )


@remembered_summary
def overall(cohorts: tuple[Cohort, ...], signature: Signature, raw: bool = False) -> Overall:
    everyone = stacked(
        (compared(c, signature, raw) for c in largest_first(cohorts)), "specimen", "status"
    )
    training = [c.name for c in cohorts if signature.has_seen(c.provenance)]
    selection = everyone.keep(~everyone.samples["cohort"].isin(training), "in a training cohort")
    selection = selection.each_patient_once()
    scored = selection.samples[selection.samples["status"] != UNSCORED]
    status = scored["status"].to_numpy()
    each = [tally for tally in _tallies(status, scored["cohort"]).values() if tally.called]
    hits, totals = np.array([(t.concordant, t.called) for t in each]).reshape(-1, 2).T
    share, i_squared = pooled_share(hits, totals) if len(each) > 1 else (None, np.nan)
    specimen = scored["specimen"].where(scored["specimen"].notna(), "not stated")
    return Overall(
        selection.left_out_sentence,
        list(selection.samples["cohort"].unique()),
        _tally(status),
        share,
        i_squared,
        len(each),
        _tallies(status, specimen),
    )


def concordance_table(results: list[Concordance]) -> pd.DataFrame:
    def note(result: Concordance) -> str:
        notes = ["training cohort"] * result.is_training
        notes += [f"may not transfer to {label}" for label in result.doubtful_labels]
        return "; ".join(notes + [f"no call: {result.main_reason}"] * bool(result.tally.no_call))

    rows = [
        {
            "cohort": result.cohort.name,
            **result.tally.as_row(),
            "kappa": result.kappa,
            "not_scored": result.not_scored,
            "published_n": result.published and result.published.n,
            "published_reclassified": result.published and result.published.reclassified,
            "note": note(result),
        }
        for result in results
    ]
    return pd.DataFrame(rows).astype({"published_n": "Int64", "published_reclassified": "Int64"})


def by_label_table(results: list[Concordance]) -> pd.DataFrame:
    rows = [
        {"cohort": result.cohort.name, "label": label, **tally.as_row()}
        for result in results
        for label, tally in result.by_label.items()
    ]
    return pd.DataFrame(rows, columns=["cohort", "label", *Tally(0, 0).as_row()])


@remembered_summary
def by_step_table(
    cohorts: tuple[Cohort, ...], signature: Signature, raw: bool = False
) -> pd.DataFrame:
    """Each step on the called tumours that reach it with a label that it can judge."""
    rows = []
    for cohort in cohorts:
        samples = compared(cohort, signature, raw).samples
        label = samples["histology"].where(samples["call"] != NO_CALL).reindex(cohort.samples.index)
        for result in classify(cohort, signature).steps:
            sides = result.step.first, result.step.second
            expected = label.map({kind: side for side in sides for kind in members(side)})
            judged = result.reached & expected.notna().to_numpy()
            agreed = int((judged & (expected.to_numpy() == result.outcome)).sum())
            if judged.any():
                tally = Tally(agreed, int(judged.sum()) - agreed)
                rows.append({"cohort": cohort.name, "step": " or ".join(sides), **tally.as_row()})
    return pd.DataFrame(rows, columns=["cohort", "step", *Tally(0, 0).as_row()]).drop(
        columns="no_call"
    )


def flows(samples: pd.DataFrame) -> pd.DataFrame:
    """Tumours by `label`, `call` and `status`. Labels outside the signature are profiled here."""
    labelled = samples.assign(
        label=samples["histology"].where(samples["histology"].notna(), "no label")
    )
    return labelled.groupby(["label", "call", "status"]).size().rename("tumours").reset_index()
