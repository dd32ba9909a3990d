"""Real processes, killed or racing."""

import subprocess
import time

import numpy as np
import pytest

from scripts.browser import LUNGTYPE, ROOT
from scripts.public_cohorts import REQUESTS
from studies.library import open_library


def importing(name, source, *options):
    file = REQUESTS[source].files.expression[0]
    command = [*LUNGTYPE, "import", file, "--name", name, *options]
    return subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL)


def holds(cohort, expected):
    return np.array_equal(cohort.expression(None), expected.expression(None), equal_nan=True)


@pytest.mark.parametrize("delay", [0, 0.03, 0.1, 0.2])
def test_a_replacement_killed_while_it_writes_leaves_one_whole_cohort(public, home, delay):
    assert importing("mine", "lcnec30").wait() == 0
    with importing("mine", "TCGA-LUSC", "--replace") as process:
        while not list(home.glob("cohorts/.unfinished-*")):
            assert process.poll() is None
            time.sleep(0.002)
        time.sleep(delay)
        process.kill()
    library = open_library()
    [cohort] = library.cohorts
    assert library.problems == ()
    assert holds(cohort, public("lcnec30")) or holds(cohort, public("TCGA-LUSC"))


def test_of_imports_at_once_one_gets_each_name(public):
    running = [importing(name, "lcnec30") for name in ("same", "SAME", "other")]
    assert sorted(process.wait() for process in running) == [0, 0, 1]
    assert [holds(cohort, public("lcnec30")) for cohort in open_library().cohorts] == [True, True]
