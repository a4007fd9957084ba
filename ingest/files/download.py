"""Download a large file over HTTP, with resuming, retries with back-off, and checksums."""

import hashlib
import os
import urllib.request
from collections.abc import Callable, Container, Iterator
from http.client import HTTPException, HTTPResponse, IncompleteRead, InvalidURL
from importlib.metadata import version
from itertools import count
from pathlib import Path
from ssl import SSLError
from time import sleep
from typing import NamedTuple, TypeVar, cast
from urllib.error import HTTPError, URLError
from urllib.parse import unquote, urlsplit

import platformdirs
from filelock import FileLock

from wordstill.db.console.messages import log
from wordstill.db.console.progress import progress
from wordstill.db.errors import InputError
from wordstill.ingest.files.streams import BLOCK_BYTES

Result = TypeVar("Result")

ATTEMPTS = 6  # Give up after this many attempts in a row without progress.
LONGEST_WAIT_SECONDS = 900
_NETWORK_ERRORS = (URLError, ConnectionError, TimeoutError, SSLError, HTTPException)
_IF_REFUSED = (
    "Check the address. If Wikimedia refuses this client, set WORDSTILL_CONTACT to your address, as it asks, "
    "or WORDSTILL_MIRROR to a mirror."
)


class Checksum(NamedTuple):
    """Holds a file's expected hex digest, and the name of its hashlib algorithm."""

    algorithm: str
    digest: str


def shown(url: str) -> str:
    """Return a URL for use in messages: without its query string, which may hold a token."""
    return url.partition("?")[0]


def fetch_text(url: str, absent: Container[int]) -> str:
    """Return the text of a file of up to 4 MB, or "" if the server answers with a status in `absent`."""

    def attempt() -> bytes:
        with _open(url, absent) as response:
            return b"" if response.status in absent else response.read(4 << 20)

    return _with_retries(attempt, url).decode(errors="replace")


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
    response = _open(url, [416], **{header: value for header, value in wanted.items() if value})
    extent = response.headers.get("Content-Range", f"bytes */{have}")
    if response.status == 416 and extent == f"bytes */{have}":
        return True
    if response.status in (206, 416) and not extent.startswith(f"bytes {have}-"):
        response = _open(url)
    start = have if response.status == 206 else 0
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


def _open(url: str, expected: Container[int] = (), **headers: str) -> HTTPResponse:
    """Request a URL. An error's status raises HTTPError, unless it is `expected`."""
    # Wikimedia asks clients to say what they are and, if they can, how to reach whoever runs them.
    about = "; ".join(filter(None, ["builds word vectors from dumps", os.environ.get("WORDSTILL_CONTACT")]))
    agent = {"User-Agent": f"Wordstill/{version('wordstill')} ({about}) Python-urllib"}
    try:
        if "@" in urlsplit(url).netloc:
            raise InputError(
                "A URL with a user or password is not supported. Download the file, and give its path."
            )
        request = urllib.request.Request(url, headers=agent | headers)
        return cast(HTTPResponse, urllib.request.urlopen(request, timeout=60))
    except HTTPError as error:
        if error.code not in expected:
            raise
        return cast(HTTPResponse, error)
    except (ValueError, InvalidURL):
        raise InputError(
            "The URL is not valid. Check it, and percent-encode any spaces or accents."
        ) from None


def _with_retries(attempt: Callable[[], Result], url: str) -> Result:
    """Call `attempt` until it succeeds, with exponential back-off after temporary failures."""
    for failures in count(1):
        try:
            return attempt()
        except _NETWORK_ERRORS as error:
            status, asked = getattr(error, "code", None), getattr(error, "headers", {}).get("Retry-After", "")
            if status not in (None, 408, 425, 429, 500, 502, 503, 504):
                remedy = _IF_REFUSED if status == 403 else "Check the address."
                raise InputError(f"{shown(url)} answered with {error}. {remedy}") from None
            pause, cause = max(1 << failures, int(asked) if asked.isdecimal() else 0), str(error)
        except OSError as error:
            problem = f"Cannot save the download ({error}). Set WORDSTILL_DOWNLOADS to another folder."
            raise InputError(problem) from None
        if failures == ATTEMPTS or pause > LONGEST_WAIT_SECONDS:
            break
        log.info("The download failed. Next try in %d s.", pause)
        sleep(pause)
    raise InputError(f"Could not download {shown(url)} ({cause}). Run the command again later; it resumes.")


def _matches(path: Path, checksum: Checksum) -> bool:
    with path.open("rb") as file:
        return hashlib.file_digest(file, checksum.algorithm).hexdigest() == checksum.digest.lower()
