"""Explore: does my gene, pair or gene set hold up across all cohorts?"""

import numpy as np
import pandas as pd
from dash import dcc, html
from dash.development.base_component import Component

from data.errors import InputError, counted, listed
from data.histology import TYPE_NAMES
from pages.actions import button
from pages.components import question
from pages.components.controls import dropdown, text_box, toolbar, typed_box
from pages.components.panels import aside, notice, panel, plot, side_by_side
from pages.components.survival import curve_panel
from pages.components.tables import csv_link
from pages.figures.exploring import quartile_rows
from pages.figures.forest import effect_forest, ratio_forest
from pages.view import View
from studies import explore as study
from studies.explore import Hypothesis
from studies.features import GENE, PAIR, find_feature, lacking
from studies.findings import Finding, findings
from studies.forest import HAZARD, POOLED, Forest
from studies.own_signatures import save_signature
from studies.survival import survival
from studies.wording import extent, joined

METHODS = {
    "types": (
        "The AUC is the chance that a tumour of the first type is above one of the second, within a"
        " cohort or cohort set. Its interval has the variance of Wilcoxon’s test, and so is wider"
        " than need be near 0 and 1."
    ),
    "normal": (
        "Hedges’ g is the difference of the means in standard deviations, within a cohort. The"
        " filter applies to tumours only, and samples are not paired."
    ),
    "correlation": (
        "Spearman’s correlation within a cohort, pooled on Fisher’s z scale. A difference between"
        " types can make one: filter by type to rule that out."
    ),
    "survival": (
        "A Cox model (Efron ties) for each cohort, per standard deviation within the cohort and"
        " type, and stratified by type."
    ),
}
POOLING = (
    "Cohorts are pooled by random effects (DerSimonian-Laird); I² is the share of the variation"
    " that lies between them. Each patient counts once."
)


def _types(view: View) -> tuple[str, str]:
    return view.parameters.get("type_a", "SCC"), view.parameters.get("type_b", "ADC")


def render(view: View) -> list[Component]:
    typed = view.default("gene", study.FIRST_EXAMPLE)
    # A report shows every question.
    shown = view.choice("show", [*METHODS, "all"])
    controls = [
        toolbar(
            text_box("A gene, a pair such as KRT5 > AGR2, or a pasted set", "gene", typed),
            question.type_switch(view),
            question.scope_control(view),
        ),
        question.filter_bar(view),
    ]
    try:
        hypothesis = Hypothesis(view.scope, view.library.sets, find_feature(typed), view.subset)
        other = find_feature(view.parameters.get("other", study.DEFAULT_OTHER))
        answers = findings(hypothesis, _types(view), other, view.follow_up)
    except InputError as error:
        return [
            *controls,
            *_own_controls(view, "correlation") * ("other" in view.parameters),
            question.problem(view, error),
        ]
    details = [
        part
        for key, answer in answers.items()
        if shown in (key, "all")
        for part in _detail(view, hypothesis, key, answer)
    ]
    return [
        *controls,
        _summary_panel(view, hypothesis, answers, shown),
        *details,
        *_saving(view, hypothesis),
    ]


def _summary_panel(
    view: View, hypothesis: Hypothesis, answers: dict[str, Finding], shown: str
) -> Component:
    feature, selection = hypothesis.feature, study.measured_tumours(hypothesis)
    absent = lacking(hypothesis.cohorts, feature)
    lines = [
        part
        for key, answer in answers.items()
        for part in (
            dcc.Link(answer.topic, view.link_here(show=key), className="current" * (key == shown)),
            html.Span(answer.sentence),
        )
    ]
    unknown = f"Left out of the set, since they name no one gene: {listed(feature.unknown, 20)}."
    only = f", where {view.subset.in_words}" * bool(view.subset.conditions)
    return panel(
        "Findings",
        f"{feature.name} in {counted(len(selection.samples), 'tumour')} of"
        f" {counted(selection.samples['cohort'].nunique(), 'cohort')}{only}, with types from"
        f" {view.subset.type_source}.",
        notice(unknown, "caution") if feature.unknown else None,
        html.Div(lines, className="lines two"),
        aside(
            f"Not measured in {joined(absent, most=12)}. " * bool(absent)
            + selection.left_out_sentence
        ),
        method=f"{feature.definition} {POOLING}",
    )


def _own_controls(view: View, key: str) -> list[Component]:
    if key == "types":
        kinds = {kind: kind for kind in (*TYPE_NAMES, "non-NE", "high", "low", *_types(view))}
        first, second = _types(view)
        return [
            toolbar(
                dropdown("Type", "type_a", kinds, first),
                dropdown("Against", "type_b", kinds, second),
            )
        ]
    if key == "correlation":
        other = view.parameters.get("other", study.DEFAULT_OTHER)
        return [
            toolbar(text_box("With a gene, or proliferation, stemness or hypoxia", "other", other))
        ]
    if key == "survival":
        return [toolbar(*question.follow_up_controls(view), question.cut_control(view))]
    return []


def _detail(view: View, hypothesis: Hypothesis, key: str, answer: Finding) -> list:
    beside = _level_panel(view, hypothesis) if key == "types" else None
    if (forest := answer.forest) is None:
        return [
            *_own_controls(view, key),
            side_by_side(panel(answer.topic, answer.sentence), beside),
        ]
    if key == "survival":
        asked = study.survival_question(
            hypothesis, view.follow_up, view.parameters.get("cut") == "best"
        )
        beside = curve_panel(view, asked, survival(asked))
    more = dcc.Link(
        "Adjust for covariates",
        view.link_with_question("/survival", by="gene", gene=view.parameters["gene"]),
        className="onward",
    )
    main = panel(
        answer.topic,
        answer.sentence,
        _plot(view, key, forest, forest.table),
        csv_link(view, key, forest.table),
        aside([forest.selection.left_out_sentence, " ", more if key == "survival" else None]),
        method=METHODS[key],
    )
    forests = [main, _leave_out_panel(view, key, forest)]
    columns = [html.Div(forests), beside] if beside else forests
    return [*_own_controls(view, key), side_by_side(*columns)]


def _plot(view: View, name: str, forest: Forest, table: pd.DataFrame) -> Component:
    text = [f"{row.value:z.2f} · n = {row.detail}" for row in table.itertuples()]
    rows = table.assign(
        name=table["cohort"],
        text=text,
        pooled=table["i_squared"].notna() & (table["cohort"] == POOLED),
    )
    no_effect = forest.scale.shown(np.zeros(1))[0]
    drawn = (
        ratio_forest(rows)
        if forest.scale == HAZARD
        else effect_forest(rows, forest.scale.name, no_effect)
    )
    return plot(view, name, drawn)


def _leave_out_panel(view: View, key: str, forest: Forest) -> Component | None:
    table = forest.leaving_one_out
    if table.empty:
        return None
    return panel(
        "Leaving each cohort out",
        f"Whichever of the {len(table)} cohorts is left out, the {forest.scale.name} stays"
        f" {extent(table['value'])}.",
        _plot(view, f"{key}-leave-one-out", forest, table),
        csv_link(view, f"{key}-leave-one-out", table),
    )


def _level_panel(view: View, hypothesis: Hypothesis) -> Component:
    table, feature = study.by_type(hypothesis), hypothesis.feature
    mixed = table[table.groupby("cohort")["type"].transform("size") > 1]
    finding = f"No cohort has two types, so {feature.name} cannot be compared between them."
    if len(mixed):
        highest = mixed.loc[mixed.groupby("cohort")["median"].idxmax(), "type"].value_counts()
        where = f"{highest.iloc[0]} of the {highest.sum()} cohorts with several types"
        if highest.sum() == 1:
            where = mixed["cohort"].iloc[0]
        finding = (
            f"{feature.name} is highest in {highest.index[0]}, in {where} (n ="
            f" {mixed['n'].sum():,})."
        )
    title = "log2 ratio" if feature.kind == PAIR else "log2, from the cohort’s median"
    return panel(
        "Expression by type",
        finding,
        plot(view, "by-type", quartile_rows(table, title)),
        csv_link(view, "by-type", table),
        method="Each type’s median and quartiles. Levels compare within a row, not between rows.",
    )


def _saving(view: View, hypothesis: Hypothesis) -> list[Component]:
    feature = hypothesis.feature
    if feature.kind == GENE:
        return []
    first, second = _types(view)
    rule = (
        f"It will call {first} where {feature.name.replace('/', ' is above ')}, and otherwise"
        f" {second}."
        if feature.kind == PAIR
        else "It will call each tumour high or low within its cohort and histology."
    )
    form = toolbar(
        typed_box("Name", "name", "", "My signature"), button("Save as a signature", "explore.save")
    )
    return [html.Div(panel("Keep it as your own signature", rule, form), className="changing")]


def _save(view: View, _: str) -> str:
    name = view.parameters["name"]
    save_signature(name, find_feature(view.parameters.get("gene", "")), _types(view))
    return view.link("/signatures", signature=name.lower())


ACTIONS = {"save": _save}
