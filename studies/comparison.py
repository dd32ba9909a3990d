"""How each tumour's call compares with its label."""

from data.cohort import Cohort
from data.histology import NO_CALL
from data.signatures import Signature
from studies.calls import classify
from studies.memory import remembered
from studies.selection import Selection, first_that_holds, tumours

CONFIRMED, RECLASSIFIED, UNSCORED = "confirmed", "reclassified", "not scored"


def compared(cohort: Cohort, signature: Signature, raw: bool = False) -> Selection:
    """The tumours with their calls, and the `status` of each call against its label.

    With `raw`, the bare published rule stands in for the call, and nothing is withheld.
    """
    return _compared(cohort, signature, raw)  # One key, however `raw` is passed.


@remembered
def _compared(cohort: Cohort, signature: Signature, raw: bool) -> Selection:
    chosen = tumours(cohort)
    samples = chosen.samples.join(classify(cohort, signature).table)
    if raw and not signature.is_risk:
        samples["call"] = samples["raw_call"].where(samples["order_problem"] == "", NO_CALL)
    expected = samples["histology"].map(signature.expected_call)
    samples["status"] = first_that_holds(
        {
            UNSCORED: expected.isna(),
            NO_CALL: samples["call"] == NO_CALL,
            CONFIRMED: samples["call"] == expected,
        },
        RECLASSIFIED,
    )
    return Selection(samples, chosen.left_out)
