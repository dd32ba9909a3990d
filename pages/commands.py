"""The command that computes a view again, and the link to its report."""

import shlex
from collections.abc import Callable
from urllib.parse import urlencode

from dash import html
from dash.development.base_component import Component

from pages.view import View

# Each URL parameter's option.
OPTIONS = {"where": "--where", "months": "--months", "endpoint": "--endpoint", "types": "--types"}
REPORTS = {"/": "cohort", "/evidence": "cohort", "/sample": "sample", "/explore": "hypothesis"}


def _given(view: View, **options: str) -> list[str]:
    """With `=`, so that a value may start with a hyphen."""
    return [
        f"{option}={view.parameters[name]}"
        for name, option in options.items()
        if name in view.parameters
    ]


def _signature(view: View) -> list[str]:
    return [f"--signature={view.signature.id}"]


def _names(cohorts: tuple) -> list[str]:
    return [cohort.name for cohort in cohorts]


def _question(view: View) -> list[str]:
    surgery = ["--surgery-only"] * view.follow_up.surgery_only
    return [*_signature(view), *_given(view, **OPTIONS), *surgery]


def _scope(view: View) -> list[str]:
    """No name stands for every cohort."""
    return [view.cohort.name] * (view.simulated or view.parameters.get("scope") == "chosen")


def _best_cut(view: View) -> list[str]:
    return ["--best-cut"] * (view.parameters.get("cut") == "best")


def _hypothesis(view: View) -> list[str]:
    asked = _given(view, other="--other", type_a="--type", type_b="--against")
    return [view.parameters["gene"], *_scope(view), *_question(view), *asked]


def _survival(view: View) -> list[str]:
    by, given = view.parameters.get("by"), view.parameters
    subject = {
        "gene": [f"--gene={given.get('gene')}", *_best_cut(view)],
        "column": [f"--by={given.get('column')}"],
    }
    return [
        "survival",
        *_names(view.scope),
        *subject.get(str(by), []),
        *_question(view),
        *_given(view, adjust="--adjust"),
    ]


def _groups(view: View) -> list[str]:
    if "first" not in view.parameters:
        return ["group"]
    sides = [view.parameters[side] for side in ("first", "second") if side in view.parameters]
    return [
        "compare",
        view.cohort.name,
        *sides,
        *(o for o in _question(view) if not o.startswith("--where")),
    ]


def _signatures(view: View) -> list[str]:
    given = view.parameters
    if given.get("tab") == "robustness":
        return ["robustness", view.cohort.name, *_signature(view)]
    if given.get("tab") != "new":
        return ["signature", view.signature.id]
    classes = ",".join(view.lines("classes", ["ADC", "SCC"]))
    chosen = [f"--classes={classes}", *_given(view, recipe="--recipe", where="--where")]
    return ["discover", *view.lines("on", [view.cohort.name]), *chosen, "--name=Mine"]


COMMANDS: dict[str, Callable[[View], list[str]]] = {
    "/": lambda v: ["concordance", *_names(v.cohorts), *_signature(v)],
    "/evidence": lambda v: ["markers", v.cohort.name, *_signature(v), *_given(v, move="--move")],
    "/sample": lambda v: ["classify", v.cohort.name, *_signature(v)],
    "/review": lambda v: ["review", *_scope(v)],
    "/clustering": lambda v: ["cluster", v.cohort.name, *_given(v, genes="--genes", k="--k")],
    "/survival": _survival,
    "/landscape": lambda v: [
        "landscape",
        v.cohort.name,
        *_signature(v) * (v.parameters.get("by") == "call"),
    ],
    "/explore": lambda v: ["explore", *_hypothesis(v)],
    "/groups": _groups,
    "/screen": lambda v: ["screen", *_scope(v), *_question(v)],
    "/signatures": _signatures,
    "/reproduction": lambda _: ["reproduce"],
    "/cohorts": lambda _: ["list"],
}


def report_command(kind: str, view: View) -> str:
    subject = {
        "sample": lambda: [view.cohort.name, view.parameters["sample"], *_signature(view)],
        "cohort": lambda: [view.cohort.name, *_signature(view), *_given(view, move="--move")],
        "hypothesis": lambda: [*_hypothesis(view), *_best_cut(view)],
    }[kind]()
    return shlex.join(["lungtype", "report", kind, *subject, "--output=report.html"])


def take_away(view: View) -> list[Component]:
    """Call it after the page is drawn, which fills in the defaults that it chose."""
    if view.path not in COMMANDS or (view.path in ("/", "/evidence") and view.signature.is_risk):
        return []
    command = html.Pre(shlex.join(["lungtype", *COMMANDS[view.path](view)]))
    parts: list[Component] = [html.Details([html.Summary("The command for this view"), command])]
    if kind := REPORTS.get(view.path):
        query = urlencode(view.parameters | {"kind": kind, "cohort": view.cohort.name})
        parts.insert(
            0, html.A(f"Save a report on this {kind}", href=f"/report?{query}", download="")
        )
    return [html.Div(parts, className="take-away")]
