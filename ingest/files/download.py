"""Download a large file over HTTP, with resuming, retries with back-off, and checksums."""

import hashlib
import logging
import os
import urllib.request
from collections.abc import Callable, Iterator
from http.client import HTTPException, HTTPResponse, IncompleteRead, InvalidURL
from importlib.metadata import version
from pathlib import Path
from ssl import SSLError
from time import sleep
from typing import NamedTuple, TypeVar
from urllib.error import HTTPError, URLError
from urllib.parse import unquote, urlsplit

import platformdirs
import tenacity
from filelock import FileLock

from wordstill.db.console.progress import progress
from wordstill.db.errors import InputError
from wordstill.ingest.files.streams import BLOCK_BYTES

Result = TypeVar("Result")

ATTEMPTS = 6  # Give up after this many attempts in a row without progress.
LONGEST_WAIT_SECONDS = 900
_NETWORK_ERRORS = (URLError, ConnectionError, TimeoutError, SSLError, HTTPException)

log = logging.getLogger(__name__)


class Checksum(NamedTuple):
    """Holds a file's expected hex digest, and the name of its hashlib algorithm."""

    algorithm: str
    digest: str


class Missing(InputError):
    """Means that the server has no such file."""


class Forbidden(Missing):
    """Means that the server refuses the request, which some do for a file that they lack."""


def is_url(given: object) -> bool:
    """Return whether `given` is a string that starts with http:// or https://."""
    return isinstance(given, str) and given.lower().startswith(("http://", "https://"))


def shown(url: str) -> str:
    """Return a URL for use in messages: without its query string, which may hold a token."""
    return url.partition("?")[0]


def fetch_small(url: str) -> bytes:
    """Return the body of a small file, up to 4 MB, retrying after temporary failures."""
    return _with_retries(lambda: _open(url).read(4 << 20), url)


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
        while not _with_retries(lambda: _resume(url, target), url):
            log.info("The download broke off, and is resumed.")
        if checksum is None:
            log.info("No checksum is published for it, so only its length was checked.")
        elif not _matches(target, checksum):
            target.unlink()
            raise InputError(
                f"The download of {shown(url)} does not match its {checksum.algorithm} checksum, and was "
                "deleted. Run the command again."
            )
    return target


def _resume(url: str, target: Path) -> bool:
    """Download what `target` lacks. Return True if it is whole, and False if it grew but broke off."""
    stamp = target.with_name(".version")
    have = target.stat().st_size if target.exists() and stamp.exists() else 0
    # With If-Range the server sends the whole file if it has changed since.
    wanted = {"Range": f"bytes={have}-", "If-Range": stamp.read_text()} if have else {}
    try:
        response = _open(url, **{header: value for header, value in wanted.items() if value})
    except HTTPError as error:
        if error.code != 416:
            raise
        if error.headers.get("Content-Range", f"bytes */{have}") == f"bytes */{have}":
            return True
        response = _open(url)
    start = have if response.status == 206 else 0
    if start and not response.headers.get("Content-Range", "").startswith(f"bytes {start}-"):
        response, start = _open(url), 0
    with response, target.open("ab" if start else "wb") as file:
        if not start:
            tag = response.headers.get("ETag", "")
            stamp.write_text(tag if tag.startswith('"') else response.headers.get("Last-Modified", ""))
        with progress("Downloading", response.length, "bytes") as advance:
            try:
                while block := response.read1(BLOCK_BYTES):
                    advance(file.write(block))
                if response.length:
                    raise IncompleteRead(b"", response.length)
            except _NETWORK_ERRORS:
                if start == have < file.tell():
                    return False
                raise
    return True


def _open(url: str, **headers: str) -> HTTPResponse:
    # Wikimedia asks clients to say what they are and, if they can, how to reach whoever runs them.
    about = "; ".join(filter(None, ["builds word vectors from dumps", os.environ.get("WORDSTILL_CONTACT")]))
    agent = {"User-Agent": f"Wordstill/{version('wordstill')} ({about}) Python-urllib"}
    try:
        if "@" in urlsplit(url).netloc:
            raise InputError(
                "A URL with a user or password is not supported. Download the file, and give its path."
            )
        request = urllib.request.Request(url, headers=agent | headers)
        response: HTTPResponse = urllib.request.urlopen(request, timeout=60)
    except (ValueError, InvalidURL):
        raise InputError(
            "The URL is not valid. Check it, and percent-encode any spaces or accents."
        ) from None
    return response


def _with_retries(attempt: Callable[[], Result], url: str) -> Result:
    """Call `attempt` until it succeeds, with exponential back-off after temporary failures."""
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_is_temporary),
        stop=tenacity.stop_after_attempt(ATTEMPTS) | tenacity.stop_before_delay(LONGEST_WAIT_SECONDS),
        wait=_pause,
        sleep=sleep,
        before_sleep=lambda state: log.info("The download failed. Next try in %d s.", state.upcoming_sleep),
        reraise=True,
    )
    try:
        return retrying(attempt)
    except (OSError, HTTPException) as error:
        if _is_temporary(error):
            problem = f"Could not download {shown(url)} ({error}). Run the command again later; it resumes."
        elif isinstance(error, HTTPError):
            problem = f"{shown(url)} answered {error.code} {error.reason}. Check the address."
        else:
            problem = f"Cannot save the download ({error}). Set WORDSTILL_DOWNLOADS to another folder."
        kinds = {403: Forbidden, 404: Missing, 410: Missing}
        raise kinds.get(getattr(error, "code", 0), InputError)(problem) from None


def _is_temporary(error: BaseException) -> bool:
    if isinstance(error, HTTPError):
        return error.code in (408, 425, 429, 500, 502, 503, 504)
    return isinstance(error, _NETWORK_ERRORS)


def _pause(state: tenacity.RetryCallState) -> int:
    """Return the seconds to wait: twice the last pause, or more if the server's Retry-After asks for it."""
    error = state.outcome and state.outcome.exception()
    asked = error.headers.get("Retry-After", "") if isinstance(error, HTTPError) else ""
    return max(1 << state.attempt_number, int(asked) if asked.isdecimal() else 0)


def _matches(path: Path, checksum: Checksum) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, checksum.algorithm).hexdigest() == checksum.digest.lower()
