"""Should I believe a reclassification? Each line of evidence, and the verdict on them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import binomtest, fisher_exact, mannwhitneyu, spearmanr

from data.cohort import Cohort
from data.errors import InputError, counted
from data.harmonize.columns import PURITY_MEASURES, Choices, columns_named
from data.harmonize.fields import WrongColumnError, read_purity
from data.histology import HAZARD_RANK, PROLIFERATION_RANK
from data.markers import LINEAGE
from data.signatures import Signature
from studies import verdict as v
from studies.clustering import Clustering, obstacle, with_calls
from studies.comparison import CONFIRMED, compared
from studies.features import bundled_score
from studies.marker_status import confirmed_groups, names_in
from studies.markers import COLUMNS, lineage_marker_tests
from studies.memory import remembered
from studies.moves import Move
from studies.patients import followed_up
from studies.selection import CLINICAL, Selection, stacked
from studies.survival_models import Survival, of_groups
from studies.verdict import Line, Verdict
from studies.wording import hazard_ratio, p_value

FOLLOW_UP_MONTHS = 60


def proliferation_line(move: Move) -> Line:
    score = bundled_score(move.cohort, "proliferation")
    moved, confirmed = (score[list(group)].dropna() for group in (move.moved, move.confirmed))
    if moved.empty or confirmed.empty:
        lacking = "proliferation genes" if moved.empty else f"confirmed {move.label} tumours"
        return Line("Proliferation", v.NOT_APPLICABLE, f"There are too few {lacking}.")
    test = mannwhitneyu(moved, confirmed)
    observed = test.statistic / (len(moved) * len(confirmed)) - 0.5
    expected = move.expected_change(PROLIFERATION_RANK)
    seen, due = ("higher" if change > 0 else "lower" for change in (observed, expected))
    due = f"expected to be {due}" if expected else "not known to differ"
    seen = f"{seen} than in" if test.pvalue < v.SIGNIFICANT else "not clearly different from"
    finding = (
        f"Proliferation is {seen} confirmed {move.label} ({p_value(test.pvalue)}); {move.call} is"
        f" {due}."
    )
    return Line("Proliferation", v.by_direction(test.pvalue, observed, expected), finding)


def purity_tests(move: Move) -> pd.DataFrame:
    """Spearman correlation of each purity measure with being reclassified, the default first."""
    original = move.cohort.original
    chosen = move.cohort.provenance.columns.get("purity")
    rows = []
    for name in dict.fromkeys(
        [*filter(None, [chosen]), *columns_named(PURITY_MEASURES, original.columns)]
    ):
        try:
            purity = read_purity(original[name], Choices())[[*move.moved, *move.confirmed]].dropna()
        except WrongColumnError:
            continue
        is_moved = purity.index.isin(move.moved)
        if 0 < is_moved.sum() < len(purity) and purity.nunique() > 1 and len(purity) > 2:
            medians = purity[is_moved].median(), purity[~is_moved].median()
            rows.append((name, len(purity), *medians, *spearmanr(purity, is_moved)))
    return pd.DataFrame(rows, columns=["measure", "n", "reclassified", "confirmed", "rho", "p"])


def purity_line(tests: pd.DataFrame) -> Line:
    if tests.empty:
        return Line("Purity", v.NOT_APPLICABLE, "Tumour purity is not known for both groups.")
    main = tests.iloc[0]
    figures = (
        f"{main['measure']} {main['reclassified']:.0%} against {main['confirmed']:.0%},"
        f" {p_value(main['p'])}"
    )
    if main["p"] < v.SIGNIFICANT and main["rho"] < 0:
        return Line(
            "Purity",
            v.CAVEAT,
            f"They hold less tumour ({figures}), so other tissue may have swayed the call.",
        )
    return Line("Purity", v.INCONCLUSIVE, f"Their purity is not clearly lower ({figures}).")


@remembered
def _calls(cohorts: tuple[Cohort, ...], signature: Signature) -> pd.DataFrame:
    return stacked((compared(c, signature) for c in cohorts), *CLINICAL, "call", "status").samples


def move_survival(move: Move, cohorts: tuple[Cohort, ...]) -> Survival | None:
    """Moved against confirmed in every cohort whose study has both, stratified by study."""
    everyone = _calls(cohorts, move.signature)
    labelled = everyone[everyone["histology"] == move.label]
    relevant = labelled[(labelled["call"] == move.call) | (labelled["status"] == CONFIRMED)]
    levels = [f"confirmed {move.label}", f"{move.label} called {move.call}"]
    groups = np.where(relevant["status"] == CONFIRMED, *levels)
    selection = followed_up(Selection(relevant.assign(group=groups), {}), FOLLOW_UP_MONTHS)
    has_both = selection.samples.groupby("study")["group"].transform("nunique") > 1
    selection = selection.keep(has_both, "in a study with only one of the groups")
    return of_groups(selection, levels) if len(selection.samples) else None


def survival_line(move: Move, pooled: Survival | None) -> Line:
    if pooled is None:
        return Line("Survival", v.NOT_APPLICABLE, "No cohort has follow-up for both groups.")
    row = pooled.plain.iloc[0]
    expected = move.expected_change(HAZARD_RANK)
    cohorts = pooled.patients["cohort"].nunique()
    finding = f"Against confirmed {move.label}: {hazard_ratio(row)}, from {row['n']:,} patients" + (
        f" pooled over {cohorts} cohorts." if cohorts > 1 else "."
    )
    return Line("Survival", v.by_direction(row["p"], np.log(row["hr"]), expected), finding)


def evidence_k(context: Cohort, clustering: Clustering) -> int:
    """The number of labelled types."""
    return min(
        max(len(set(context.samples["histology"]) & set(LINEAGE)), 2), clustering.settings.max_k
    )


def clustering_line(move: Move, context: Cohort, clustering: Clustering | None) -> Line:
    """Clusters take the name of most of their confirmed tumours. None: not computed yet."""
    topic = "Clustering"
    if reason := obstacle(context):
        return Line(topic, v.NOT_APPLICABLE, reason)
    if move.call not in confirmed_groups(context, move.signature):
        return Line(
            topic, v.NOT_APPLICABLE, f"There is no confirmed {move.call} here to cluster with."
        )
    if clustering is None:
        return Line(topic, v.PENDING, "Consensus clustering has not finished.")
    k = evidence_k(context, clustering)
    samples = with_calls(clustering, k, context, move.signature)
    confirmed = samples[samples["status"] == CONFIRMED]
    names = confirmed.groupby("cluster")["call"].agg(lambda calls: calls.mode().iloc[0])
    if move.call not in names.to_numpy():
        return Line(
            topic, v.INCONCLUSIVE, f"At k = {k}, confirmed {move.call} forms no cluster of its own."
        )
    named = samples["cluster"].map(names)
    moved, stayed = (
        named.reindex(names_in(context, move.cohort, list(group)))
        for group in (move.moved, move.confirmed)
    )
    joining, background = int((moved == move.call).sum()), int((stayed == move.call).sum())
    staying = int((moved == move.signature.expected_call[move.label]).sum())
    counts = [[joining, len(moved) - joining], [background, len(stayed) - background]]
    outcome = v.INCONCLUSIVE
    if (
        2 * joining > len(moved)
        and fisher_exact(counts, alternative="greater").pvalue < v.SIGNIFICANT
    ):
        outcome = v.SUPPORTS
    elif binomtest(staying, len(moved), alternative="greater").pvalue < v.SIGNIFICANT:
        outcome = v.CONTRADICTS
    finding = (
        f"At k = {k}, {joining} of {counted(len(moved), 'tumour')} cluster with confirmed"
        f" {move.call}, as do {background} of {len(stayed):,} confirmed {move.label}."
    )
    return Line(topic, outcome, finding)


@dataclass(frozen=True)
class Evidence:
    """Everything but the clustering, which takes seconds and is weighed in when it is there."""

    move: Move
    marker_tests: pd.DataFrame
    purity_tests: pd.DataFrame
    own_survival: Survival | None
    pooled_survival: Survival | None
    gain: Line
    loss: Line
    proliferation: Line
    survival: Line
    purity: Line

    def verdict(self, clustering: Line) -> Verdict:
        others = [clustering, self.survival, self.purity]
        return v.weigh(self.move, self.gain, [self.loss, self.proliferation], others)


@remembered
def evidence(move: Move, poolable: tuple[Cohort, ...]) -> Evidence:
    try:
        tests = lineage_marker_tests(move)
    except InputError:  # No confirmed tumours, or a panel too small to rank.
        tests = pd.DataFrame(columns=[*COLUMNS, "circular"])
    purity = purity_tests(move)
    own, pooled = (move_survival(move, cohorts) for cohorts in (move.cohort.parts, poolable))
    return Evidence(
        move,
        tests,
        purity,
        own,
        pooled,
        v.marker_line(move, tests, gain=True),
        v.marker_line(move, tests, gain=False),
        proliferation_line(move),
        survival_line(move, pooled),
        purity_line(purity),
    )
