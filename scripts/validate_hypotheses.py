"""How often does each default test reject when the gene has no link with anything?

python -m scripts.validate_hypotheses
"""

from unittest.mock import patch

import numpy as np
import pandas as pd

from analytics.cox_screen import cox_of_each
from data.cohort import Cohort
from data.cohort_sets import tcga_set
from scripts.public_cohorts import public_cohort
from studies import explore
from studies.features import Feature, feature_values, find_feature
from studies.findings import findings
from studies.patients import FollowUp
from studies.survival import survival

COHORTS = ("TCGA-LUAD", "TCGA-LUSC", "beer2002", "bhattacharjee2001", "gse29016")
GENES = ("MKI67", "NKX2-1", "KRT5", "EGFR", "CHGA")
DRAWS = 1000


def rejections(cohorts: tuple[Cohort, ...]) -> pd.Series:
    """Real genes' values, shuffled among each cohort's or set's samples."""
    generator, other = np.random.default_rng(0), find_feature("proliferation")
    sets = tuple(filter(None, [tcga_set(list(cohorts))]))
    units = [*sets, *(c for c in cohorts if not any(c in found.members for found in sets))]
    shuffled: dict[str, np.ndarray] = {}

    def values(cohort: Cohort, feature: Feature) -> np.ndarray:
        return feature_values(cohort, other) if feature == other else shuffled[cohort.name]

    rows = []
    with (
        patch("studies.explore.feature_values", values),
        patch("studies.survival.feature_values", values),
    ):
        for draw in range(DRAWS):
            gene = find_feature(GENES[draw % len(GENES)])
            for unit in units:
                dealt = generator.permutation(feature_values(unit, gene).to_numpy())
                shuffled |= {p.name: dealt[unit.samples["cohort"] == p.name] for p in unit.parts}
            hypothesis = explore.Hypothesis(
                cohorts, sets, Feature(str(draw), gene.kind, gene.genes)
            )
            rows.append(_p_values(hypothesis, other))
    return (pd.DataFrame(rows) < 0.05).mean()


def _p_values(hypothesis: explore.Hypothesis, other: Feature) -> dict[str, float]:
    answers = findings(hypothesis, ("SCC", "ADC"), other, FollowUp())
    median, best = (
        survival(explore.survival_question(hypothesis, FollowUp(), scan)) for scan in (False, True)
    )
    fit = cox_of_each(median.patients, median.terms.to_numpy().T).iloc[0]
    assert best.cut
    return {key: a.forest.table["p"].iloc[-1] for key, a in answers.items() if a.forest} | {
        "screen": fit["p"],
        "median cut": median.log_rank_p,
        "best cut": best.cut.p,
        "best cut, uncorrected": best.cut.p_uncorrected,
    }


if __name__ == "__main__":
    print(rejections(tuple(map(public_cohort, COHORTS))).map("{:.1%}".format).to_string())
