"""The answers to a hypothesis, in sentences."""

from collections.abc import Callable
from dataclasses import dataclass

from data.errors import InputError, counted
from studies.explore import (
    Hypothesis,
    against_normal,
    correlation,
    measured_tumours,
    prognosis,
    separation,
)
from studies.features import Feature
from studies.forest import Forest
from studies.patients import FollowUp


@dataclass(frozen=True)
class Finding:
    """One question's answer. Without a `forest`, the sentence says why there is none."""

    topic: str
    sentence: str
    forest: Forest | None


def findings(
    hypothesis: Hypothesis, types: tuple[str, str], other: Feature, follow_up: FollowUp
) -> dict[str, Finding]:
    name, (first, second) = hypothesis.feature.name, types
    # The wording for no clear effect, a positive one and a negative one.
    questions: dict[str, tuple[str, Callable[[], Forest], tuple[str, str, str]]] = {
        "types": (
            f"{first} against {second}",
            lambda: separation(hypothesis, first, second),
            (
                f"does not clearly separate {first} from {second}",
                f"is higher in {first} than in {second}",
                f"is lower in {first} than in {second}",
            ),
        ),
        "normal": (
            "Tumour against normal",
            lambda: against_normal(hypothesis),
            (
                "does not clearly differ from normal tissue",
                "is higher in tumours",
                "is lower in tumours",
            ),
        ),
        "correlation": (
            "Correlation",
            lambda: correlation(hypothesis, other),
            (
                f"does not clearly follow {other.name}",
                f"rises with {other.name}",
                f"falls as {other.name} rises",
            ),
        ),
        "survival": (
            "Survival",
            lambda: prognosis(hypothesis, follow_up),
            (
                f"has no clear link with {follow_up.title}",
                f"goes with shorter {follow_up.title}",
                f"goes with longer {follow_up.title}",
            ),
        ),
    }
    measured_tumours(hypothesis)  # What stops every question is said once.
    answers = {}
    for key, (topic, answer, verbs) in questions.items():
        try:
            forest = answer()
        except InputError as error:
            answers[key] = Finding(topic, str(error), None)
            continue
        text = f"{name} {verbs[forest.direction]}: {forest.estimate}"
        if "events" in forest.effects:
            events = int(forest.effects["events"][forest.usable.index].sum())
            text += f", with {counted(events, follow_up.event)}"
        if key == "types" and hypothesis.subset.uses(hypothesis.feature.genes):
            text += ". The call uses these genes, so this is circular"
        if key == "correlation" and set(other.genes) & set(hypothesis.feature.genes):
            text += ". They share genes, which makes them correlate"
        answers[key] = Finding(topic, f"{text}.", forest)
    return answers
