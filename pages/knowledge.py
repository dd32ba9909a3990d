"""The Cohorts page's panel for attached columns and a blinded review."""

from contextlib import suppress

from dash import html
from dash.development.base_component import Component

from data.errors import InputError
from pages.actions import button
from pages.components.controls import drop_zone, toolbar
from pages.components.panels import aside, notice, panel
from pages.view import View
from studies import drafts, knowledge


def knowledge_panel(view: View) -> Component:
    cohort, parts = view.cohort, []
    if "done" in view.parameters:
        parts += [
            notice(f"{part.name}: {part.provenance.steps[-1]}", "done")
            for part in cohort.parts
            if part.name in view.lines("done", [])
        ]
    try:
        if path := view.dropped("attach"):
            parts.append(
                toolbar(
                    button(
                        f"Attach {path.name} to {cohort.name}", "knowledge.attach", kind="primary"
                    )
                )
            )
    except InputError as error:
        parts.append(notice(str(error), "problem"))
    parts.append(drop_zone("Drop a table of columns, or a filled review sheet", "attach"))
    with suppress(InputError):  # Nothing is reclassified, so there is nothing to review.
        sheet = knowledge.review_sheet(cohort, view.signature)
        link = html.A("Blinded review sheet", href=view.export("review-sheet", sheet), download="")
        parts.append(
            aside(
                [
                    link,
                    (
                        f": {len(sheet):,} tumours, those that {view.signature.name} "
                        "reclassifies mixed with confirmed ones, without labels or calls. Its"
                        " answers become a second label."
                    ),
                ]
            )
        )
    if current := knowledge.reference(cohort):
        other = "first" if current == "second" else "second"
        parts.append(
            toolbar(
                html.Span(f"The reference is the {current} label."),
                button(f"Use the {other} label", "knowledge.reference", other),
            )
        )
    return panel(
        f"What you know of {cohort.name}",
        "Add columns such as EGFR status, by sample or patient, to filter and compare by.",
        *parts,
    )


def _attach(view: View, _: str) -> str:
    path = view.dropped("attach")
    changed = knowledge.attach(view.cohort, path) if path else []
    drafts.discard(view.parameters["attach"])
    return view.link(
        "/cohorts", cohort=view.cohort.name, done="\n".join(part.name for part in changed)
    )


def _choose(view: View, which: str) -> None:
    knowledge.choose_reference(view.cohort, which)


ACTIONS = {"attach": _attach, "reference": _choose}
