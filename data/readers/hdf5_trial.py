"""Read an HDF5 file's structure and text in a process of its own.

One damaged byte there can crash or hang the HDF5 library, which would end the dashboard with it.
"""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import h5py

PATIENCE_SECONDS = 60
MOST_TEXTS = 2_000_000
# What h5py, anndata and SciPy raise when a part is lacking or of the wrong kind.
ERRORS = (OSError, LookupError, ValueError, TypeError, AttributeError, RuntimeError)


def survives(path: Path) -> bool:
    """An error that Python can catch is left for the real reading to report."""
    command = [sys.executable, "-P", __file__, str(path)]
    try:
        trial = subprocess.run(command, capture_output=True, timeout=PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return trial.returncode in (0, 1)


def _read(item: h5py.HLObject, depth: int = 0) -> None:
    for key in item.attrs:
        with suppress(*ERRORS):
            item.attrs[key]
    if isinstance(item, h5py.Group) and depth < 4:
        for name in item:
            with suppress(*ERRORS):
                if name != "uns" and isinstance(item.get(name, getlink=True), h5py.HardLink):
                    _read(item[name], depth + 1)
    elif isinstance(item, h5py.Dataset) and item.dtype.hasobject and item.size <= MOST_TEXTS:
        item[()]


if __name__ == "__main__":
    _read(h5py.File(sys.argv[1]))
