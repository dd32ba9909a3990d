"""Download a file once: politely, checked, and kept for next time."""

import gzip
import hashlib
import os
import re
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from data import store
from data.errors import InputError
from data.readers.containers import safe_file_name
from data.staging import put_in_place, staged

ATTEMPTS = 4
FIRST_PAUSE = 1.0
LONGEST_PAUSE = 120
# NCBI asks for at most three requests a second.
REQUEST_GAP = 0.35
LARGEST_BYTES = 16 * 10**9


class NotFoundError(InputError):
    """The service has no such file."""


class _TransientError(Exception):
    def __init__(self, reason: str, pause: float = 0) -> None:
        super().__init__(reason)
        self.pause = pause


def _address(url: str) -> str:
    """`LUNGTYPE_MIRROR` takes the place of every service's scheme and host."""
    return re.sub(
        r"^\w+://[^/]+",
        lambda own: (
            os.environ.get("LUNGTYPE_MIRROR", "").rstrip("/")
            or own[0].replace("ftp://", "https://")
        ),
        url,
    )


class Downloader:
    """`progress` is told each file's share so far, also while waiting. It may raise to cancel."""

    def __init__(self, progress: Callable[[float], None]) -> None:
        self.progress = progress

    def text(self, url: str) -> str:
        """A listing or other page."""
        return self.file(url, "page.html").read_text(encoding="utf-8", errors="replace")

    def file(self, url: str, name: str = "", form: dict | None = None, gap: float = 0) -> Path:
        """`form` makes it a POST. `gap` is the pause in seconds that the service asks for."""
        address = _address(url)
        name = safe_file_name(name or urlsplit(url).path)
        target = (
            store.home()
            / "downloads"
            / hashlib.sha256(f"{address}{form or ''}".encode()).hexdigest()[:20]
            / name
        )
        pause = max(gap, REQUEST_GAP)
        for attempt in range(ATTEMPTS):
            if target.exists():
                return target
            self._wait(pause)
            try:
                with staged(target) as written:
                    self._receive(address, form, written)
                    _check(written)
                    return put_in_place(written, target)
            except (httpx.HTTPError, _TransientError) as error:
                failure = str(error) or type(error).__name__
                pause = min(
                    max(getattr(error, "pause", 0), FIRST_PAUSE * 2**attempt), LONGEST_PAUSE
                )
        raise InputError(
            f"Could not download {address} in {ATTEMPTS} tries: {failure}. Check the connection and"
            " try again."
        )

    def _wait(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.progress(0)
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(left, 0.1))
            self.progress(0)

    def _receive(self, address: str, form: dict | None, path: Path) -> None:
        headers = {"User-Agent": "lungtype", "Accept-Encoding": "identity"}
        with httpx.stream(
            "POST" if form else "GET",
            address,
            data=form,
            headers=headers,
            follow_redirects=True,
            timeout=60,
        ) as reply:
            if reply.status_code in (408, 429) or reply.is_server_error:
                asked = reply.headers.get("Retry-After", "")
                raise _TransientError(
                    f"the server answered {reply.status_code}", int(asked) if asked.isdigit() else 0
                )
            if not reply.is_success:
                raise NotFoundError(
                    f"{address} is not available (the server answered {reply.status_code})."
                )
            size = int(reply.headers.get("Content-Length", 0))
            with path.open("wb") as file:
                # Some servers label a .gz file as gzip-encoded; it must stay as it is.
                for chunk in reply.iter_raw() if path.suffix == ".gz" else reply.iter_bytes():
                    file.write(chunk)
                    if max(size, file.tell()) > LARGEST_BYTES:
                        raise InputError(f"{address} is larger than {LARGEST_BYTES // 10**9} GB.")
                    self.progress(min(file.tell() / size, 0.99) if size else 0.5)


def _check(path: Path) -> None:
    """An error page or a cut-off file must never be kept as data."""
    with path.open("rb") as file:
        start = file.read(200).lstrip().lower()
    if path.suffix != ".html" and start.startswith((b"<!doctype", b"<html", b"<?xml")):
        raise _TransientError("the server sent a web page in place of the file")
    if not start:
        raise _TransientError("the file is empty")
    if path.suffix == ".gz":
        try:
            with gzip.open(path) as packed:
                while packed.read(1 << 22):
                    pass
        except (OSError, EOFError, zlib.error) as error:
            raise _TransientError("the file is cut off or damaged") from error
