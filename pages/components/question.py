"""The controls that say which tumours, types and follow-up a question is about."""

from dataclasses import replace

from dash import dcc
from dash.development.base_component import Component

from data.errors import InputError
from data.genes import UnknownGeneError
from data.histology import in_order
from pages.components.controls import dropdown, pill_row, pills, text_box, toolbar
from pages.components.panels import aside, notice
from pages.view import View
from studies.patients import endpoints
from studies.subgroups import Condition, distinct_values, parse_filter, saved_groups, written

FIELDS = {
    "histology": "Pathologist’s label",
    "call": "Call",
    "stage": "Stage",
    "sex": "Sex",
    "age": "Age",
    "treatment": "Treatment",
    "specimen": "Specimen",
    "purity": "Purity",
}
MOST_VALUES = 16


def _switch(view: View, label: str, parameter: str, options: dict[str, str]) -> Component:
    return pills(view, label, parameter, options, view.choice(parameter, list(options)))


def type_switch(view: View) -> Component:
    return _switch(view, "Types by", "types", {"label": "Pathologist", "call": "Molecular call"})


def scope_control(view: View) -> Component:
    return _switch(view, "Cohorts", "scope", {"all": "All", "chosen": "The chosen one"})


def cut_control(view: View) -> Component:
    return _switch(view, "Cut curves at", "cut", {"median": "Median", "best": "Best cut-off"})


def follow_up_controls(view: View) -> list[Component]:
    chosen = view.follow_up.endpoint
    names = {name: name for name in (*endpoints(view.scope), chosen)}
    return [
        dropdown("Endpoint", "endpoint", names, chosen),
        _switch(view, "Follow-up", "months", {"60": "60 months", "0": "All"}),
        _switch(
            view, "Patients", "patients", {"all": "All", "surgery": "Stage I–III, surgery only"}
        ),
    ]


def column_options(view: View) -> dict[str, str]:
    return FIELDS | {name: name for name in view.cohort.original if name.lower() not in FIELDS}


def filter_bar(
    view: View, parameter: str = "where", label: str = "Only tumours where"
) -> Component:
    """The filter as text, and beside it a way to write it by clicking."""
    text, picker = view.parameters.get(parameter, ""), f"field.{parameter}"
    fields = {"type": "Type", **({"group": "Saved group"} if saved_groups() else {})}
    field = view.parameters.get(picker)
    try:
        values = _value_pills(view, parameter, field, parse_filter(text)) if field else []
    except InputError:  # The page says what is wrong with the filter.
        values = []
    return toolbar(
        text_box(label, parameter, text, "such as stage=I|II; age>65"),
        dropdown("Add a condition on", picker, fields | column_options(view), field),
        *values,
    )


def _value_pills(
    view: View, parameter: str, field: str, conditions: tuple[Condition, ...]
) -> list[Component]:
    others = [c for c in conditions if c.column != field]
    own = [replace(c, members=None) for c in conditions if c.column == field]
    cells = (
        None
        if field == "group"
        else distinct_values(view.scope, replace(view.subset, conditions=()), field)
    )
    # For each pill: its text, whether it is on, and this field's conditions after a click.
    choices: list[tuple[str, bool, list[Condition]]] = []
    if cells is not None and cells.dtype != object:
        for relation in ("<=", ">"):
            half = Condition(field, relation, (f"{cells.median():.6f}".rstrip("0").rstrip("."),))
            choices.append((half.in_words, half in own, [half] * (half not in own)))
    else:
        names = list(saved_groups()) if cells is None else in_order(cells)
        if not 0 < len(names) <= MOST_VALUES:
            return [
                aside(f"It has {len(names):,} values. Type the condition, as in {field}=value.")
            ]
        on = [value for c in own if c.relation == "=" for value in c.values]
        for name in names:
            after = tuple(v for v in on if v != name) if name in on else (*on, name)
            choices.append((name, name in on, [Condition(field, "=", after)] * bool(after)))
    links = [
        (text, view.link_here(**{parameter: written(others + after)}), is_on)
        for text, is_on, after in choices
    ]
    return [pill_row("", links)]


def problem(view: View, error: InputError) -> Component:
    """An unknown gene's suggestions are links that put them in its place."""
    if not (isinstance(error, UnknownGeneError) and error.suggestions):
        return notice(f"{error} Change a choice above.", "problem")

    def corrected(gene: str) -> str:
        typed = {name: view.parameters.get(name, "") for name in ("gene", "other", "x", "y")}
        return view.link_here(
            **{name: text.replace(error.typed, gene) for name, text in typed.items()}
        )

    links = [part for gene in error.suggestions for part in (", ", dcc.Link(gene, corrected(gene)))]
    return notice(
        [f"“{error.typed[:60]}” does not name one gene. Did you mean ", *links[1:], "?"], "problem"
    )
