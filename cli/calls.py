"""`lungtype classify` and `lungtype concordance`."""

from argparse import Namespace
from pathlib import Path

from cli.output import note, print_table
from cli.store import platform_of
from data.errors import InputError
from data.inputs import Files
from data.signatures import find_signature
from studies import calls
from studies import concordance as study
from studies.library import open_library, separate_cohorts
from studies.selection import tumours
from studies.wording import agreement


def classify(options: Namespace) -> None:
    signature, path = find_signature(options.signature), Path(options.source)
    if path.is_file() or (path.is_dir() and not open_library().has(options.source)):
        files = Files((path,), (), platform_of(options), options.unit)
        table, steps = calls.classify_files(files, signature)
        note(*steps)
        print_table(table.reset_index())
        return
    try:
        cohort = open_library().find(options.source)
    except InputError as error:
        raise InputError(f"No such file: {path}. {error}") from error
    if options.platform or options.unit:
        raise InputError("--platform and --unit apply to files. Import again to change a cohort's.")
    table = calls.classify(cohort, signature).table.join(cohort.samples[["histology", "tissue"]])
    print_table(table.reset_index(), cohort)


def concordance(options: Namespace) -> None:
    signature = find_signature(options.signature)
    if signature.is_risk:
        raise InputError(
            "No label can confirm a high or low score. Use `lungtype survival --signature"
            f" {signature.id}`."
        )
    chosen = list(map(open_library().find, options.cohorts))
    parts = separate_cohorts(chosen)
    results = [study.concordance(cohort, signature, options.raw) for cohort in chosen]
    if options.per == "step":
        table = study.by_step_table(tuple(chosen), signature, options.raw)
    else:
        table = (study.by_label_table if options.per == "label" else study.concordance_table)(
            results
        )
    print_table(table, chosen[0])
    note(*(f"{cohort.name}: {tumours(cohort).left_out_sentence}" for cohort in chosen))
    pooled = study.overall(parts, signature, options.raw)
    if pooled.random_effects:
        note(
            f"Pooled over {pooled.cohorts} cohorts: {agreement(pooled.random_effects)} by random "
            f"effects; {agreement(pooled.by_counts.agreement)} by counts, as published."
        )
