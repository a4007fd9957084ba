"""Download a large file over HTTP, with resuming, retries with back-off, and checksums."""

import errno
import hashlib
import logging
import os
import urllib.request
from collections.abc import Callable, Iterator
from email.utils import parsedate_to_datetime
from http.client import HTTPException, HTTPResponse, IncompleteRead, InvalidURL
from importlib.metadata import version
from pathlib import Path
from time import sleep, time
from typing import NamedTuple, TypeVar
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit

import platformdirs
from filelock import FileLock

from wordstill.db.console.progress import progress
from wordstill.db.errors import InputError
from wordstill.ingest.files.streams import BLOCK_BYTES

Result = TypeVar("Result")

ATTEMPTS = 6  # Give up after this many attempts in a row without progress.
FIRST_PAUSE_SECONDS = 2.0
LONGEST_PAUSE_SECONDS = 600
_TRANSIENT_STATUSES = {408, 425, 429, 500, 502, 503, 504}
_LOCAL_ERRNOS = {errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS}

log = logging.getLogger(__name__)


class Checksum(NamedTuple):
    """Holds a file's expected hex digest, and the name of its hashlib algorithm."""

    algorithm: str
    digest: str


class Missing(InputError):
    """Means that the server has no such file."""


def is_url(given: object) -> bool:
    """Return whether `given` is a string that starts with http:// or https://."""
    return isinstance(given, str) and given.lower().startswith(("http://", "https://"))


def shown(url: str) -> str:
    """Return a URL for use in messages: without its query string, which may hold a token."""
    return url.partition("?")[0]


def fetch_small(url: str) -> bytes:
    """Return the body of a small file, up to 4 MB, retrying after temporary failures."""

    def attempt() -> bytes:
        with _open(url) as response:
            return response.read(4 << 20)

    return _with_retries(attempt, url)


def stream(url: str) -> Iterator[bytes]:
    """Yield a response's body as it arrives, for a reader that may stop early.

    Nothing is saved, and no checksum is verified.
    """
    with _with_retries(lambda: _open(url), url) as response:
        try:
            yield from iter(lambda: response.read(BLOCK_BYTES), b"")
        except (OSError, HTTPException) as error:
            raise InputError(f"The download of {shown(url)} broke off ({error}).") from None


def download(url: str, checksum: Checksum | None = None) -> Path:
    """Download a file into the download folder, resuming any earlier attempt, and return its path."""
    parent = os.environ.get("WORDSTILL_DOWNLOADS") or platformdirs.user_cache_path("wordstill") / "downloads"
    folder = Path(parent, hashlib.sha256(url.encode()).hexdigest()[:12])
    folder.mkdir(parents=True, exist_ok=True)
    name = Path(unquote(urlsplit(url).path).replace("\0", "")).name[-150:].lstrip(".")
    target = folder / (name or "download")
    with FileLock(folder / ".lock"):
        if checksum and target.exists() and _matches(target, checksum):
            log.info("Using the earlier download %s.", target)
            return target
        log.info("Downloading %s to %s.", shown(url), target)
        _with_retries(lambda: _resume(url, target), url, lambda: _size(target))
        if checksum is None:
            log.info("No checksum is published for it, so only its length was checked.")
        elif not _matches(target, checksum):
            target.unlink()
            raise InputError(
                f"The download of {shown(url)} does not match its {checksum.algorithm} checksum, and was "
                "deleted. Run the command again."
            )
    return target


def _resume(url: str, target: Path) -> None:
    """Make one attempt to download `url`, resuming from the end of `target` if the server allows."""
    stamp, have = target.with_name(".version"), _size(target)
    validator = stamp.read_text() if have and stamp.exists() else None
    # With If-Range the server sends the whole file if it has changed since.
    headers = (
        {}
        if validator is None
        else {"Range": f"bytes={have}-", **({"If-Range": validator} if validator else {})}
    )
    try:
        response = _open(url, headers)
    except HTTPError as error:
        if error.code != 416:
            raise
        if error.headers.get("Content-Range", f"bytes */{have}") == f"bytes */{have}":
            return
        response = _open(url)
    with response:
        resumed = response.status == 206
        if resumed and not response.headers.get("Content-Range", "").startswith(f"bytes {have}-"):
            target.unlink(missing_ok=True)
            raise HTTPException("the server sent another part than the one asked for")
        with (
            target.open("ab" if resumed else "wb") as file,
            progress("Downloading", response.length, "bytes") as advance,
        ):
            if not resumed:
                tag = response.headers.get("ETag", "")
                stamp.write_text(tag if tag.startswith('"') else response.headers.get("Last-Modified", ""))
            while block := response.read1(BLOCK_BYTES):
                advance(file.write(block))
        if response.length:
            raise IncompleteRead(b"", response.length)


def _open(url: str, headers: dict[str, str] | None = None) -> HTTPResponse:
    # Wikimedia asks clients to say what they are and, if they can, how to reach whoever runs them.
    about = "; ".join(filter(None, ["builds word vectors from dumps", os.environ.get("WORDSTILL_CONTACT")]))
    agent = {"User-Agent": f"Wordstill/{version('wordstill')} ({about}) Python-urllib"}
    try:
        if "@" in urlsplit(url).netloc:
            raise InputError(
                "A URL with a user or password is not supported. Download the file, and give its path."
            )
        request = urllib.request.Request(url, headers=agent | (headers or {}))
        response: HTTPResponse = urllib.request.urlopen(request, timeout=60)
    except (ValueError, InvalidURL):
        raise InputError(
            "The URL is not valid. Check it, and percent-encode any spaces or accents."
        ) from None
    return response


def _with_retries(attempt: Callable[[], Result], url: str, bytes_saved: Callable[[], int] = int) -> Result:
    """Call `attempt` until it succeeds, with exponential back-off after temporary failures.

    `bytes_saved` reports progress. An attempt that makes progress restarts the count of failures.
    """
    failures, most = 0, bytes_saved()
    while True:
        try:
            return attempt()
        except (OSError, HTTPException) as error:
            if isinstance(error, OSError) and error.errno in _LOCAL_ERRNOS:
                raise InputError(
                    f"Cannot save the download: {error.strerror}. Set WORDSTILL_DOWNLOADS to another folder."
                ) from None
            if isinstance(error, HTTPError) and error.code not in _TRANSIENT_STATUSES:
                kind = Missing if error.code in (403, 404, 410) else InputError
                raise kind(f"{shown(url)} answered {error.code} {error.reason}. Check the address.") from None
            failures, most = (1 if bytes_saved() > most else failures + 1), max(most, bytes_saved())
            pause = max(FIRST_PAUSE_SECONDS * 2 ** (failures - 1), _retry_after(error))
            cause = getattr(error, "reason", error)
            if failures >= ATTEMPTS or pause > LONGEST_PAUSE_SECONDS:
                raise InputError(
                    f"Could not download {shown(url)} ({cause}). Run the command again later; it resumes."
                ) from None
            log.info("The download failed (%s). Trying again in %.0f s.", cause, pause)
            sleep(pause)


def _retry_after(error: Exception) -> float:
    """Return the seconds to wait that the server's Retry-After header asks for, or 0."""
    asked = error.headers.get("Retry-After", "") if isinstance(error, HTTPError) else ""
    try:
        return float(asked) if asked.isdecimal() else parsedate_to_datetime(asked).timestamp() - time()
    except ValueError:
        return 0


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _matches(path: Path, checksum: Checksum) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, checksum.algorithm).hexdigest() == checksum.digest.lower()
