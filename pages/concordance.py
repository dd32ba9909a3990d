"""Concordance: how well does each signature agree with the pathologist, in each cohort?"""

from dataclasses import asdict

import pandas as pd
from dash import dcc, html
from dash.development.base_component import Component

from analytics.agreement import Share
from data.errors import counted
from data.signatures import Signature, signatures
from pages.components.panels import aside, notice, panel, plot, side_by_side
from pages.components.tables import Columns, csv_link, short_table, whole
from pages.figures.flows import label_to_call
from pages.figures.forest import agreement_forest
from pages.score_panels import risk_notice, score_panels
from pages.view import View
from studies import concordance as study
from studies.comparison import RECLASSIFIED, UNSCORED, compared
from studies.concordance import Concordance, Overall, Tally
from studies.wording import agreement, joined, percent

FIRST_ROWS = 20
TALLY_COLUMNS: Columns = {
    "n": ("Tumours", whole),
    "reclassified": ("Reclassified", whole),
    "concordance": ("Agreement", percent),
    "low": ("95% CI from", percent),
    "high": ("to", percent),
}


def render(view: View) -> list[Component]:
    if view.signature.is_risk:
        return [risk_notice(view)]
    results = [study.concordance(cohort, view.signature) for cohort in view.cohorts]
    pooled = study.overall(view.cohorts, view.signature)
    chosen = study.concordance(view.cohort, view.signature)
    return [
        _grid_panel(view, results, pooled),
        side_by_side(_forest_panel(view, results, pooled), _flow_panel(view, chosen)),
        *(score_panels(view) if view.signature.model else []),
        side_by_side(_class_panel(view, chosen), _specimen_panel(view, pooled)),
    ]


def _grid_panel(view: View, results: list[Concordance], pooled: Overall) -> Component:
    tally, name = pooled.by_counts, view.signature.name
    finding = f"{name} has no labelled tumour with a call outside its training cohorts."
    if tally.called:
        finding = (
            f"{name} agrees with the pathologist on {tally.concordant:,} of "
            f"{counted(tally.called, 'tumour')} and reclassifies {tally.reclassified:,}."
            + (f" Another {tally.no_call:,} get no call." if tally.no_call else "")
        )
    doubts = [
        f"{r.cohort.name} ({', '.join(r.doubtful_labels)})" for r in results if r.doubtful_labels
    ]
    warning = (
        f"{name} may not transfer to {joined(doubts, most=6)}: over 20% of the class disagrees."
    )
    every = [signature for signature in signatures().values() if not signature.is_risk]
    shown, more = view.cohorts, None
    if len(shown) > FIRST_ROWS and "rows" not in view.parameters:
        more = dcc.Link(f"Show all {len(shown)} cohorts", view.link_here(rows="all"))
        shown = tuple(dict.fromkeys((*shown[:FIRST_ROWS], *view.cohort.parts)))
    head = [
        html.Th(s.name, title=s.summary, className="current" if s == view.signature else "")
        for s in every
    ]
    rows = [
        html.Tr([html.Th(c.name), *(_cell(view, s, study.concordance(c, s)) for s in every)])
        for c in shown
    ]
    first = html.Th("Cohort", style={"width": 150})
    grid = html.Table(
        [html.Thead(html.Tr([first, *head])), html.Tbody(rows)],
        className="grid",
        style={"minWidth": 150 + 120 * len(every)},
    )

    def table() -> pd.DataFrame:
        return pd.concat(
            study.concordance_table([study.concordance(c, s) for c in view.cohorts]).assign(
                signature=s.id
            )
            for s in every
        )

    return panel(
        "Agreement with the pathologist",
        finding,
        notice(warning, "caution") if doubts else None,
        html.Div(grid, className="wide"),
        csv_link(view, "concordance", table),
        html.Div(
            aside(["Click a cell for the tumours behind it, and the evidence. ", more]),
            className="onward",
        ),
        method=" ".join(f"{s.name}: {s.summary}" for s in every)
        + " Agreement is among labelled tumours with a call, one a patient. It is not accuracy: "
        f"the pathologist is not always right. {pooled.left_out_sentence}",
    )


def _cell(view: View, signature: Signature, result: Concordance) -> Component:
    tally = result.tally
    link = view.link("/evidence", cohort=result.cohort.name, signature=signature.id)
    if not tally.called:
        text = f"no call on {tally.no_call:,}" if tally.no_call else "no label to compare with"
        return html.Td(dcc.Link(text, link, className="none", title=result.main_reason))
    share = tally.agreement.value
    counts = f"{tally.reclassified:,} of {tally.called:,} reclassified"
    details = [f"{tally.no_call:,} no call"] * bool(tally.no_call)
    details += ["training cohort"] * result.is_training
    if paper := result.published:
        details.append(
            f"The paper: {percent(paper.agreement.value)}, {paper.reclassified} of {paper.n}"
        )
    shade = "doubtful" if result.doubtful_labels else "high" if share >= 0.95 else "middle"
    content: list = [
        html.B(percent(share)),
        counts,
        *[html.Small(" · ".join(details))] * bool(details),
    ]
    return html.Td(dcc.Link(content, link, className=shade))


def _row(name: str, share: Share, n: int, pooled: bool = False, **more: object) -> dict:
    text = f"{percent(share.value)} of {n:,}"
    return {"name": name, **asdict(share), "text": text, "pooled": pooled, **more}


def _forest_panel(view: View, results: list[Concordance], pooled: Overall) -> Component | None:
    rows = [
        _row(
            result.cohort.name + " (training)" * result.is_training,
            result.tally.agreement,
            result.tally.called,
            link=view.link("/evidence", cohort=result.cohort.name),
            published=result.published.agreement.value if result.published else None,
        )
        for result in results
        if result.tally.called
    ]
    if not rows:
        return None
    finding = (
        f"In {rows[0]['name']}, agreement is"
        f" {agreement(Share(*(rows[0][k] for k in ('value', 'low', 'high'))))}."
    )
    if share := pooled.random_effects:
        total = pooled.by_counts
        finding = f"Pooled over {pooled.cohorts} cohorts, agreement is {agreement(share)}."
        rows.append(_row("Random effects", share, total.called, True, link=""))
        rows.append(_row("By counts, as published", total.agreement, total.called, True, link=""))
    table = pd.DataFrame(rows)
    return panel(
        "By cohort",
        finding,
        plot(view, "agreement", agreement_forest(table)),
        (
            aside(
                f"Differences between cohorts make up {pooled.i_squared:.0%} of the variation (I²)."
            )
            if share
            else None
        ),
        method=(
            "Wilson intervals. Cohorts differ, so they are pooled by random effects"
            " (DerSimonian-Laird, on the logit scale); the papers add up the counts instead. The"
            " pooled figures leave out the signature's training cohorts and count each patient"
            " once. The papers used older releases of the data, so their numbers of tumours differ"
            " from ours."
        ),
    )


def _flow_panel(view: View, chosen: Concordance) -> Component:
    flows = study.flows(compared(view.cohort, view.signature).samples)
    topic = f"From label to call in {view.cohort.name}"
    if flows.empty:
        return panel(topic, "This cohort has no tumours.")
    moved = flows[flows["status"] == RECLASSIFIED].sort_values("tumours", ascending=False)
    largest = [
        f"{row.tumours:,} {row.label} called {row.call}" for row in moved.head(3).itertuples()
    ]
    finding = f"Of {counted(flows['tumours'].sum(), 'tumour')}, " + (
        f"{moved['tumours'].sum():,} move{', most as' if len(moved) > 3 else ':'}"
        f" {joined(largest)}."
        if largest
        else "none is reclassified."
    )
    links = [
        view.link("/evidence", move=f"{row.label}:{row.call}") if row.status == RECLASSIFIED else ""
        for row in flows.itertuples()
    ]
    unscored = flows["tumours"][flows["status"] == UNSCORED].sum()
    return panel(
        topic,
        finding,
        plot(view, "flows", label_to_call(flows, links)),
        csv_link(view, "flows", flows),
        (
            aside(
                f"{unscored:,} have no label that this signature can call: they are shown, not"
                " scored."
            )
            if unscored
            else None
        ),
    )


def _extremes(tallies: dict[str, Tally]) -> str:
    ranked = sorted((t.agreement.value, name, t.called) for name, t in tallies.items() if t.called)
    ends = dict.fromkeys((ranked[-1], ranked[0]))
    described = [f"{percent(share)} for {name} (n = {n:,})" for share, name, n in ends]
    return (
        f"Agreement runs from {' to '.join(described)}."
        if len(ends) > 1
        else f"Agreement is {described[0]}."
    )


def _class_panel(view: View, chosen: Concordance) -> Component | None:
    if not chosen.tally.called:
        return None
    by_label = study.by_label_table([chosen])
    columns: Columns = {"label": ("Label", str), "no_call": ("No call", whole)}
    content = [
        short_table(
            view, "by-label", by_label, {"label": columns["label"]} | TALLY_COLUMNS | columns
        )
    ]
    if len(view.signature.steps) > 1:
        by_step = study.by_step_table((view.cohort,), view.signature)
        content.append(
            short_table(view, "by-step", by_step, {"step": ("Step", str), **TALLY_COLUMNS})
        )
    return panel(
        f"By class in {view.cohort.name}",
        _extremes(chosen.by_label)
        + (f" Kappa is {chosen.kappa:.2f}." if pd.notna(chosen.kappa) else ""),
        *content,
        method=(
            "Agreement by label is the papers' apparent sensitivity and specificity. A step is "
            "judged on the tumours that reach it with a label that it can tell apart."
        ),
    )


def _specimen_panel(view: View, pooled: Overall) -> Component | None:
    tallies = {name: tally for name, tally in pooled.by_specimen.items() if tally.called}
    if not tallies:
        return None
    rows = pd.DataFrame(
        _row(name, tally.agreement, tally.called) for name, tally in tallies.items()
    )
    named = {
        f"{name} specimens".replace("not stated", "unspecified"): t for name, t in tallies.items()
    }
    return panel(
        "By specimen type, all cohorts",
        _extremes(named),
        plot(view, "specimens", agreement_forest(rows)),
        method=(
            "Counts over the pooled cohorts. A cohort's specimen type comes from its sample table "
            "or from --specimen at import; TCGA's tumours are frozen."
        ),
    )
