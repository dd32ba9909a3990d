"""Groups: choose tumours by a filter or a lasso, keep them by name, and compare two groups."""

import pandas as pd
from dash import dcc, html
from dash.development.base_component import Component

from data import saved
from data.errors import InputError, counted
from pages.actions import button
from pages.components import question
from pages.components.controls import text_box, toolbar, typed_box
from pages.components.panels import aside, panel, plot, side_by_side
from pages.components.tables import csv_link
from pages.contrast_panels import contrast_panels
from pages.figures.exploring import lasso_dots, lasso_scatter
from pages.view import View
from studies.contrast import Contrast
from studies.explore import Hypothesis, measured_tumours
from studies.features import find_feature
from studies.subgroups import Condition, Subset, chosen_tumours, parse_filter, save_group

AXES = {"x": "AGR2", "y": "KRT5"}


def _contrast(view: View) -> Contrast:
    first, second = (
        Subset(parse_filter(view.parameters.get(side, "")), view.signature, view.subset.by_call)
        for side in ("first", "second")
    )
    return Contrast(first, second)


def render(view: View) -> list[Component]:
    controls = [
        question.filter_bar(view, "first", "First group"),
        question.filter_bar(view, "second", "Second group (empty for all the rest)"),
        toolbar(
            question.type_switch(view),
            question.scope_control(view),
            *question.follow_up_controls(view),
        )
        if "first" in view.parameters
        else None,
    ]
    try:
        contrast = _contrast(view)
        results = contrast_panels(view, contrast) if contrast.first.conditions else []
    except InputError as error:
        results = [question.problem(view, error)]
    return [*filter(None, controls), *results, side_by_side(_lasso_panel(view), _saved_panel(view))]


def _points(view: View) -> tuple[pd.DataFrame, tuple[str, str], str]:
    x, y = (find_feature(view.parameters.get(name, gene)) for name, gene in AXES.items())
    selection = measured_tumours(Hypothesis(view.cohort.parts, (), x, view.subset), y)
    points = selection.samples.rename(columns={"value": "x", "other": "y"}).fillna(
        {"type": "no type"}
    )
    return points, (x.name, y.name), selection.left_out_sentence


def _lasso_panel(view: View) -> Component:
    topic = "Lasso a group"
    if "first" in view.parameters and "lasso" not in view.parameters:
        opening = dcc.Link("Show the plot", view.link_here(lasso="open"))
        return panel(topic, "Draw around tumours in a plot of two genes.", html.P(opening))
    axes = toolbar(
        *(
            text_box(label, name, view.parameters.get(name, AXES[name]))
            for name, label in (("x", "Across"), ("y", "Up"))
        )
    )
    try:
        points, names, left_out = _points(view)
    except InputError as error:
        return panel(topic, "There is nothing to plot.", axes, question.problem(view, error))
    form = [
        typed_box("Name", "lasso_name", "", "My group"),
        button("Save the lassoed tumours", "groups.lasso"),
        html.Span("0 chosen", id="lassoed-count"),
        html.Div(dcc.Input("", id={"typed": "lassoed"}), hidden=True),
    ]
    return panel(
        topic,
        f"Draw around some of the {counted(len(points), 'tumour')} of {view.cohort.name}.",
        axes,
        plot(view, "lasso", lasso_scatter(points, names)),
        csv_link(view, "lasso", points[["sample", "cohort", "type", "x", "y"]]),
        html.Div(toolbar(*form), className="changing"),
        aside(left_out),
    )


def _as_filter(name: str) -> str:
    return str(Condition("group", "=", (name,)))


def _saved_panel(view: View) -> Component:
    records, removing = saved.read_saved("group")[0], view.parameters.get("remove")
    rows = [
        html.Tr(
            [
                html.Td([record["name"], html.Small(record["origin"])], className="text"),
                html.Td(counted(sum(map(len, record["members"].values())), "tumour")),
                *(
                    html.Td(
                        dcc.Link(f"as {side}", view.link_here(**{side: _as_filter(record["name"])}))
                    )
                    for side in ("first", "second")
                ),
                html.Td(
                    button("Remove it for good", "groups.remove", record["name"])
                    if removing == record["name"]
                    else dcc.Link("Remove", view.link_here(remove=record["name"])),
                    className="changing",
                ),
            ]
        )
        for record in records
    ]
    form = toolbar(
        typed_box("Name", "name", "", "My group"), button("Save the first group", "groups.save")
    )
    return panel(
        "Saved groups",
        f"You have {counted(len(records), 'saved group')}."
        if records
        else "You have none yet. Set a filter above, or lasso some tumours.",
        html.Table(html.Tbody(rows)),
        html.Div(form, className="changing") if "first" in view.parameters else None,
        aside("A saved group keeps its tumours, and works in any filter as group=NAME."),
    )


def _save(view: View, _: str) -> str:
    name, subset = view.parameters.pop("name"), _contrast(view).first
    save_group(name, chosen_tumours(view.scope, subset).samples, subset.in_words)
    return view.link_with_question(
        "/groups", first=_as_filter(name), second=view.parameters.get("second", "")
    )


def _save_lassoed(view: View, _: str) -> str:
    name, (points, (x, y), _) = view.parameters["lasso_name"], _points(view)
    lassoed = points[lasso_dots(points).isin(view.parameters["lassoed"].split())]
    save_group(name, lassoed, f"lassoed in {y} against {x}")
    return view.link_with_question("/groups", first=_as_filter(name))


def _remove(view: View, name: str) -> str:
    saved.forget("group", name)
    return view.link("/groups")


ACTIONS = {"save": _save, "lasso": _save_lassoed, "remove": _remove}
