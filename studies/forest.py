"""One effect a cohort, and their pooled estimate."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtr

from analytics.agreement import Z_95, random_effects
from data.errors import InputError
from studies.selection import Selection
from studies.wording import p_value

POOLED = "Pooled"


@dataclass(frozen=True)
class Scale:
    """How an effect is shown. It is pooled before `shown` is applied, where 0 means no effect."""

    name: str
    shown: Callable[[np.ndarray], np.ndarray]


AUC = Scale("AUC", lambda lead: np.clip(lead + 0.5, 0, 1))
CORRELATION = Scale("Spearman’s ρ", np.tanh)
DIFFERENCE = Scale("Hedges’ g", np.positive)
HAZARD = Scale("hazard ratio per SD", np.exp)


@dataclass(frozen=True)
class Forest:
    """`effects` has `cohort`, `effect`, `variance`, `n` and `detail`; NaN where there is none."""

    scale: Scale
    effects: pd.DataFrame
    selection: Selection

    @cached_property
    def usable(self) -> pd.DataFrame:
        return self.effects.dropna(subset="effect")

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row a cohort, and last the pooled one if there are several."""
        rows = self.usable.assign(error=np.sqrt(self.usable["variance"]), i_squared=np.nan)
        if len(rows) > 1:
            pooled = self._pooled(POOLED, np.ones(len(rows), bool))
            rows = pd.concat([rows, pd.DataFrame([pooled])], ignore_index=True)
        return self._shown(rows)

    @cached_property
    def leaving_one_out(self) -> pd.DataFrame:
        names = self.usable["cohort"].to_numpy()
        rows = [self._pooled(f"without {name}", names != name) for name in names if len(names) > 2]
        return self._shown(pd.DataFrame(rows)) if rows else self.table.iloc[:0]

    def _pooled(self, name: str, kept: np.ndarray) -> dict:
        effect, variance, n = (self.usable[c].to_numpy()[kept] for c in ("effect", "variance", "n"))
        pooled = random_effects(effect, variance)
        row = {"cohort": name, "effect": pooled.estimate, "error": pooled.error, "n": n.sum()}
        return row | {"i_squared": pooled.i_squared, "detail": f"{n.sum():,}"}

    def _shown(self, rows: pd.DataFrame) -> pd.DataFrame:
        effect, error = rows["effect"].to_numpy(float), rows["error"].to_numpy(float)
        value, low, high = self.scale.shown(effect + np.outer([0, -Z_95, Z_95], error))
        estimates = rows.assign(
            value=value, low=low, high=high, p=2 * ndtr(-np.abs(effect / error))
        )
        return estimates[["cohort", "n", "value", "low", "high", "p", "i_squared", "detail"]]

    @property
    def direction(self) -> int:
        """1 or -1 for a clear effect, else 0."""
        lead = self.table.iloc[-1]
        return int(np.sign(lead["value"] - self.scale.shown(np.zeros(1))[0]) * (lead["p"] < 0.05))

    @property
    def estimate(self) -> str:
        lead, count = self.table.iloc[-1], len(self.usable)
        source = f"{count} cohorts, I² {lead['i_squared']:.0%}" if count > 1 else lead["cohort"]
        return (
            f"{self.scale.name} {lead['value']:z.2f} (95% CI {lead['low']:z.2f} to"
            f" {lead['high']:z.2f}, {p_value(lead['p'])}; n = {lead['n']:,}; {source})"
        )


def forest_of(scale: Scale, rows: list[tuple], selection: Selection, needs: str) -> Forest:
    table = pd.DataFrame(rows, columns=["cohort", "effect", "variance", "n", "detail"])
    if table["effect"].isna().all():
        raise InputError(f"No cohort has {needs}.")
    unusable = int(table["n"][table["effect"].isna()].sum())
    left_out = selection.left_out | ({f"in cohorts without {needs}": unusable} if unusable else {})
    return Forest(scale, table, Selection(selection.samples, left_out))
