"""The options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

FEATURE_HELP = "a gene, a pair such as 'KRT5 > AGR2', or a set such as KRT5,TP63,DSG3"


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} needs the form NAME=VALUE")
    return name.strip(), value.strip()


def reading_options(command: ArgumentParser) -> None:
    command.add_argument(
        "--platform",
        type=Path,
        metavar="FILE",
        help="table of probes and genes, or GEO's GPL accession",
    )
    command.add_argument(
        "--unit", help="log2, linear, counts, log2-counts, umi, ct or ratio (default: detected)"
    )


def signature_options(command: ArgumentParser, raw: bool = True) -> None:
    command.add_argument("--signature", metavar="ID", help="default: histology, the five types")
    if raw:
        command.add_argument(
            "--raw", action="store_true", help="the bare rule, withholding nothing"
        )


def type_source_options(command: ArgumentParser, raw: bool = False) -> None:
    signature_options(command, raw)
    command.add_argument(
        "--types", choices=["label", "call"], default="label", help="where types come from"
    )


def tumour_options(command: ArgumentParser, raw: bool = False) -> None:
    type_source_options(command, raw)
    command.add_argument(
        "--where", default="", metavar="FILTER", help="such as 'stage=I|II; age>65'"
    )


def follow_up_options(command: ArgumentParser) -> None:
    command.add_argument(
        "--endpoint", default="OS", metavar="NAME", help="such as PFI; default: OS"
    )
    command.add_argument("--months", type=float, default=60, help="censor here; 0 for never")
    command.add_argument(
        "--surgery-only", action="store_true", help="stage I-III, no other therapy"
    )


def type_options(command: ArgumentParser) -> None:
    command.add_argument("--type", default="SCC", help="default: SCC")
    command.add_argument("--against", default="ADC", metavar="TYPE", help="default: ADC")


def mapping_options(command: ArgumentParser) -> None:
    command.add_argument("--histology", metavar="LABEL", help="label every tumour")
    command.add_argument("--specimen", type=str.lower, choices=["frozen", "ffpe", "biopsy", "cell"])
    for option, form, meaning in (
        ("--map", "FIELD=COLUMN", "the column that holds a field, such as histology or os_months"),
        ("--label", "VALUE=TYPE", "what a label means, such as SCC=SCLC"),
    ):
        command.add_argument(
            option, action="append", default=[], type=_assignment, metavar=form, help=meaning
        )
    command.add_argument("--time-unit", type=str.lower, choices=["days", "months", "years"])
    command.add_argument("--event", metavar="VALUE", help="the value that means death")


def hypothesis_options(command: ArgumentParser) -> None:
    tumour_options(command)
    follow_up_options(command)
    type_options(command)
    command.add_argument(
        "--other", metavar="GENE", help="to correlate with; default: proliferation"
    )
