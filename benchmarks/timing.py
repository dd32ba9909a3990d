"""What the benchmarks share."""

import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

FOLDER = Path(__file__).parent


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median of `repeats` runs."""

    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return median(once() for _ in range(repeats))


class MemoryWatch(threading.Thread):
    """Samples a process's resident memory until it ends."""

    def __init__(self, process: subprocess.Popen) -> None:
        super().__init__(daemon=True)
        self._process, self.peak_gb = psutil.Process(process.pid), 0.0
        self.start()

    def run(self) -> None:
        with suppress(psutil.Error):
            while True:
                self.peak_gb = max(self.peak_gb, self._process.memory_info().rss / 1e9)
                time.sleep(0.02)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def run_r(script: str, folder: str) -> float:
    """Run an R script in `folder`. It prints the seconds that its own work took, last."""
    done = subprocess.run(
        ["Rscript", FOLDER / script], cwd=folder, check=True, capture_output=True, text=True
    )
    return float(done.stdout.split()[-1])
