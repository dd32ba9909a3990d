"""The folder of cohorts and cohort sets. Files are renamed into place, never changed there."""

import hashlib
import json
import os
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from data.cohort import Cohort
from data.cohort_file import open_cohort, write_cohort
from data.errors import InputError, check_version, damaged
from data.staging import delete, put_in_place, staged

LONGEST_NAME = 80
SET_FORMAT_VERSION = 1


def home() -> Path:
    given = os.environ.get("LUNGTYPE_HOME")
    return Path(given).expanduser().absolute() if given else user_data_path("lungtype", False)


def file_name(name: str, suffix: str) -> str:
    """Generated, so that whatever a user types stays out of the file system."""
    return hashlib.sha256(name.casefold().encode()).hexdigest()[:20] + suffix


def _path(name: str, suffix: str) -> Path:
    return home() / "cohorts" / file_name(name, suffix)


def check_spelling(name: str) -> None:
    if not 0 < len(name) <= LONGEST_NAME or name != name.strip() or not name.isprintable():
        raise InputError(
            f"A name needs 1 to {LONGEST_NAME} printable characters, and no space at either end."
        )


def check_name(name: str, replace: bool, suffix: str = ".duckdb") -> None:
    check_spelling(name)
    for kind, noun in ((".duckdb", "cohort"), (".json", "cohort set")):
        if _path(name, kind).exists() and not (replace and kind == suffix):
            advice = ", or give --replace" if kind == suffix else ""
            raise InputError(f"A {noun} named {name!r} exists. Choose another name{advice}.")


def names_lock() -> FileLock:
    """Held from checking that a name is free to taking it."""
    return FileLock(home() / "names.lock")


def save_cohort(cohort: Cohort, replace: bool = False) -> None:
    target = _path(cohort.name, ".duckdb")
    with staged(target) as written:
        write_cohort(cohort, written)
        with names_lock():
            check_name(cohort.name, replace)
            cohort.expression([])  # Raises if this edits a stored cohort that has since changed.
            put_in_place(written, target)


def save_set(name: str, members: list[str], replace: bool = False) -> None:
    target = _path(name, ".json")
    record = {"format_version": SET_FORMAT_VERSION, "name": name, "members": members}
    with staged(target) as written, names_lock():
        check_name(name, replace, ".json")
        written.write_text(json.dumps(record), encoding="utf-8")
        put_in_place(written, target)


def remove(name: str) -> bool:
    """Remove a cohort or a set, and say whether there was one."""
    found = [path for suffix in (".duckdb", ".json") if (path := _path(name, suffix)).exists()]
    for path in found:
        with names_lock():
            delete(path)
    return bool(found)


def _read_set(path: Path) -> dict[str, list[str]]:
    record = json.loads(path.read_text(encoding="utf-8"))
    check_version(record["format_version"], SET_FORMAT_VERSION, path)
    return {str(record["name"]): list(map(str, record["members"]))}


def read_store() -> tuple[list[Cohort], dict[str, list[str]], list[str]]:
    """The cohorts, the members of each set, and a message for each file that cannot be read."""
    cohorts, problems = [], []
    sets: dict[str, list[str]] = {}
    for path in sorted((home() / "cohorts").glob("*.*")):
        try:
            if path.suffix == ".duckdb":
                cohorts.append(open_cohort(path))
            elif path.suffix == ".json":
                sets |= _read_set(path)
        except FileNotFoundError:
            continue  # Removed since the folder was listed.
        except InputError as error:
            problems.append(str(error))
        except (OSError, ValueError, KeyError, TypeError):
            problems.append(damaged(path))
    return sorted(cohorts, key=lambda cohort: cohort.name.casefold()), sets, problems
