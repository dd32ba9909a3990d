"""Evidence: which tumours were reclassified, and should I believe it?"""

from dataclasses import replace

import pandas as pd
from dash import dcc, html
from dash.development.base_component import Component

from data.errors import InputError, counted
from data.histology import full_name
from pages import evidence_panels as panels
from pages.components.clusters import clustering_method, heatmap
from pages.components.controls import pills, toolbar
from pages.components.panels import aside, notice, panel, side_by_side
from pages.components.progress import job_progress
from pages.components.tables import csv_link, long_table
from pages.score_panels import risk_notice
from pages.view import View
from studies import clustering, jobs
from studies.comparison import compared
from studies.concordance import concordance
from studies.evidence import clustering_line, evidence, evidence_k
from studies.moves import Move, find_move, moves
from studies.verdict import NOT_APPLICABLE, PENDING, Line, Verdict
from studies.wording import joined, sentence


def render(view: View) -> list[Component]:
    if view.signature.is_risk:
        return [risk_notice(view)]
    found = moves(view.cohort, view.signature)
    if not found:
        return [_nothing_moved(view)]
    move = find_move(found, view.parameters.get("move", found[0].id))
    result = evidence(move, view.library.poolable_with(view.cohort))
    # Started after the marker tests, so that they have the cores to themselves.
    cluster_line, cluster_panel = _clustering(view, move)
    groups = panels.groups_of(view, move)
    options = {m.id: f"{m.label} → {m.call} ({len(m.moved):,})" for m in found}
    return [
        toolbar(pills(view, "Pathologist’s label → call", "move", options, move.id)),
        _verdict_panel(view, move, result.verdict(cluster_line)),
        side_by_side(panels.samples(view, move), panels.votes(view, move, groups)),
        panels.markers(view, result, groups),
        side_by_side(panels.proliferation(view, result, groups), panels.purity(view, result)),
        side_by_side(cluster_panel, panels.survival(view, result)),
    ]


def _nothing_moved(view: View) -> Component:
    result = concordance(view.cohort, view.signature)
    tally, samples = result.tally, compared(view.cohort, view.signature).samples
    if tally.called:
        finding = f"Nothing is reclassified: all {tally.called:,} calls agree with the pathologist."
    elif result.main_reason:
        finding = f"No labelled tumour has a call. {sentence(result.main_reason)}"
    else:
        finding = (
            f"No tumour of {view.cohort.name} has a label that {view.signature.name} can call."
        )
    headings = {"sample": "Sample", "histology": "Label", "call": "Call", "note": "Why no call"}
    table = samples.reset_index()[list(headings)]
    return panel(
        "Evidence",
        finding,
        aside(
            [
                "Open a tumour below, or ",
                dcc.Link("try another cohort or signature", view.link("/")),
                ".",
            ]
        ),
        long_table(view, "calls", table, headings, view.sample_links(samples.index, view.cohort)),
    )


def _verdict_panel(view: View, move: Move, verdict: Verdict) -> Component:
    cells = [
        cell
        for line in verdict.lines
        for cell in (
            html.B(line.topic),
            html.Span(line.outcome, className=f"badge {line.outcome}"),
            html.Span(line.finding),
        )
    ]
    pending = any(line.outcome == PENDING for line in verdict.lines)
    doubtful = move.label in concordance(view.cohort, view.signature).doubtful_labels
    doubt = (
        f"Over 20% of the {move.label} tumours here disagree with their label: "
        "the signature may not transfer to this cohort."
    )
    table = pd.DataFrame([Line("Overall", verdict.outcome, verdict.sentence), *verdict.lines])
    return panel(
        f"Verdict{' so far' * pending}: {verdict.outcome}",
        verdict.sentence,
        notice(doubt, "caution") if doubtful else None,
        html.Div(cells, className="lines"),
        csv_link(view, "verdict", table),
        aside(
            f"{counted(len(move.moved), 'tumour')} labelled {full_name(move.label)} and called"
            f" {full_name(move.call)}, against {len(move.confirmed):,} whose label the call"
            " confirms."
        ),
        method=(
            "The verdict is “supports” only if a marker of the new type that the rule does not use"
            " is higher (FDR < 5%) and no line contradicts. A loss of the old type’s markers, or"
            " proliferation, alone makes the tumours atypical. All but survival comes from the RNA"
            " that made the call, so none of it shows that the pathologist was wrong."
        ),
    )


def _clustering(view: View, move: Move) -> tuple[Line, Component]:
    context, topic = view.context, "Consensus clustering"
    line = clustering_line(move, context, None)
    if clustering.obstacle(context):
        return line, panel(topic, line.finding)
    job = jobs.long_analyses.start(clustering.cluster, context, clustering.Settings())
    try:
        result = job.result
    except InputError as error:
        return replace(line, outcome=NOT_APPLICABLE, finding=str(error)), panel(topic, str(error))
    if result is None:
        return line, panel(topic, line.finding, job_progress(view, job, "Clustering"))
    line, k = clustering_line(move, context, result), evidence_k(context, result)
    together = f"Clustered together: {joined([part.name for part in context.parts])}. "
    return line, panel(
        topic,
        line.finding,
        heatmap(
            view, context, result, k, clustering.with_calls(result, k, context, view.signature)
        ),
        method=together
        * bool(context.members)
        + "k is the number of labelled types; a cluster is named after most of its confirmed"
        " tumours. " + clustering_method(result.settings),
    )
