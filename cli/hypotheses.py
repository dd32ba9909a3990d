"""`lungtype explore`, `screen` and `compare`."""

from argparse import Namespace

import pandas as pd

from cli.output import note, print_table, show_progress
from cli.question import cohorts_of, follow_up_of, subset_of
from data.errors import InputError, listed
from studies import explore as study
from studies.features import find_feature, lacking
from studies.findings import findings
from studies.library import open_library
from studies.survival import survival


def explore(options: Namespace) -> None:
    library, feature = open_library(), find_feature(options.feature)
    cohorts = cohorts_of(options, library)
    hypothesis = study.Hypothesis(cohorts, library.sets, feature, subset_of(options))
    other = find_feature(options.other or study.DEFAULT_OTHER)
    answers = findings(hypothesis, (options.type, options.against), other, follow_up_of(options))
    tables = [
        table.assign(question=key, measure=forest.scale.name)
        for key, answer in answers.items()
        if (forest := answer.forest)
        for table in (forest.table, forest.leaving_one_out)
        if len(table)
    ]
    note(*(answer.sentence for answer in answers.values()))
    if not (tables or options.levels):
        raise InputError("None of the questions can be answered on these tumours.")
    print_table(study.by_type(hypothesis) if options.levels else pd.concat(tables), cohorts[0])
    absent = lacking(cohorts, feature)
    note(*[f"Not measured in {listed(absent, 100)}."] * bool(absent))
    note(*[f"Left out of the set: {listed(feature.unknown, 100)}."] * bool(feature.unknown))
    note(study.measured_tumours(hypothesis).left_out_sentence)


def screen(options: Namespace) -> None:
    from studies.screen import screen as fit_every_gene

    cohorts = cohorts_of(options, open_library())
    result = fit_every_gene(cohorts, subset_of(options), follow_up_of(options), show_progress)
    print_table(result.table, cohorts[0])
    note(result.selection.left_out_sentence)


def compare(options: Namespace) -> None:
    from studies import contrast

    cohort = open_library().find(options.cohort)
    groups = contrast.Contrast(
        subset_of(options, options.first), subset_of(options, options.second)
    )
    if options.show == "survival":
        result = survival(contrast.survival_question(cohort.parts, groups, follow_up_of(options)))
        table, selection = result.table(), result.selection
    elif options.show == "markers":
        table, selection = contrast.marker_tests(cohort, groups), contrast.sides(cohort, groups)[2]
    else:
        found = contrast.differences(cohort, groups, show_progress)
        table, selection = getattr(found, options.show), contrast.sides(cohort, groups)[2]
    print_table(table, cohort)
    note(selection.left_out_sentence)
