"""Hypothesis settings under which every run tries the same inputs."""

import os

from hypothesis import HealthCheck, settings


def seeded(examples):
    """For a longer search, set LUNGTYPE_SEARCH to a factor such as 100."""
    return settings(
        max_examples=examples * int(os.environ.get("LUNGTYPE_SEARCH", 1)),
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
