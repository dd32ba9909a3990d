"""A page's whole state, read from its URL."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeAlias
from urllib.parse import quote_plus, urlencode

import pandas as pd

from data.cohort import Cohort
from data.errors import InputError
from data.harmonize.endpoints import OVERALL
from data.signatures import Signature, find_signature
from studies import drafts
from studies.jobs import Job
from studies.library import Library, open_library
from studies.patients import FollowUp
from studies.subgroups import Subset, parse_filter

# A function gives a table that is worth making only if it is downloaded.
Table: TypeAlias = pd.DataFrame | Callable[[], pd.DataFrame]

PERSISTENT = ("cohort", "signature")
QUESTION = ("scope", "types", "where", "months", "patients", "endpoint")


def _size(cohort: Cohort) -> int:
    return len(cohort.samples)


@dataclass
class View:
    path: str
    parameters: dict[str, str]
    library: Library = field(default_factory=open_library)
    # The tables that the page has offered for download, by name.
    tables: dict[str, Callable[[], pd.DataFrame]] = field(default_factory=dict)
    # The jobs whose progress it shows.
    awaited: list[Job] = field(default_factory=list)
    is_live: bool = False  # The same URL and store may give another page next time.

    @cached_property
    def cohort(self) -> Cohort:
        if name := self.parameters.get("cohort"):
            return self.library.find(name)
        return max((*self.library.sets, *self.library.shown), key=_size)

    @cached_property
    def signature(self) -> Signature:
        return find_signature(self.parameters.get("signature"))

    @cached_property
    def subset(self) -> Subset:
        by_call = self.choice("types", ["label", "call"]) == "call"
        return Subset(parse_filter(self.parameters.get("where", "")), self.signature, by_call)

    @cached_property
    def follow_up(self) -> FollowUp:
        return FollowUp(
            float(self.choice("months", ["60", "0"])),
            self.choice("patients", ["all", "surgery"]) == "surgery",
            self.parameters.get("endpoint", OVERALL).upper(),
        )

    @property
    def scope(self) -> tuple[Cohort, ...]:
        """The cohorts of a question that may span them all."""
        return (
            self.cohorts if self.choice("scope", ["all", "chosen"]) == "all" else self.cohort.parts
        )

    @cached_property
    def context(self) -> Cohort:
        return self.library.context(self.cohort)

    @cached_property
    def simulated(self) -> bool:
        return self.cohort.provenance.simulated

    @property
    def cohorts(self) -> tuple[Cohort, ...]:
        """Every cohort that may stand beside the chosen one, the largest first."""
        return (
            (self.cohort,)
            if self.simulated
            else tuple(sorted(self.library.cohorts, key=_size, reverse=True))
        )

    def dropped(self, parameter: str) -> Path | None:
        """The file that the user dropped on this page's zone for `parameter`."""
        if parameter not in self.parameters:
            return None
        self.is_live = True
        files = list(drafts.folder(self.parameters[parameter]).glob("[!.]*"))
        if len(files) != 1:
            raise InputError("Drop one file. A file that was dropped is kept for a week.")
        return files[0]

    def default(self, name: str, value: str) -> str:
        """A parameter, set now if it was not given, so that links and commands name it."""
        return self.parameters.setdefault(name, value)

    def lines(self, name: str, default: list[str]) -> list[str]:
        """A parameter that holds several choices, one a line."""
        return self.parameters[name].split("\n") if name in self.parameters else default

    def choice(self, name: str, options: list[str]) -> str:
        """A parameter that must be one of `options`; the first is the default."""
        value = self.parameters.get(name, options[0])
        if value not in options:
            raise InputError(
                f"{value!r} is no choice for {name}. Choose from {', '.join(options)}."
            )
        return value

    def link(self, path: str, **changes: str) -> str:
        """To another page, keeping the cohort and signature."""
        kept = {name: self.parameters[name] for name in PERSISTENT if name in self.parameters}
        return f"{path}?{urlencode(kept | changes)}".rstrip("?")

    def link_here(self, **changes: str) -> str:
        """A change to "" drops the parameter."""
        return (
            f"{self.path}?{urlencode({k: v for k, v in (self.parameters | changes).items() if v})}"
        )

    def link_with_question(self, path: str, **changes: str) -> str:
        """To another page, about the same tumours and follow-up."""
        kept = {name: self.parameters[name] for name in QUESTION if name in self.parameters}
        return self.link(path, **kept | changes)

    def sample_links(self, samples: pd.Index, cohort: Cohort) -> list[str]:
        start = self.link("/sample", cohort=cohort.name, sample="")
        return [start + quote_plus(name) for name in samples]

    def export(self, name: str, table: Table) -> str:
        """Offer a table, and get the link that downloads it."""
        self.tables[name] = table if callable(table) else lambda: table
        state = {"cohort": self.cohort.name, "page": self.path, "table": name}
        return f"/export?{urlencode(self.parameters | state)}"
