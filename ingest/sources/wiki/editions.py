"""Find Wikimedia's dumps and their checksums."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from wordstill.db.errors import InputError
from wordstill.ingest.files.download import Checksum, Missing, fetch_small

WIKIMEDIA = "https://dumps.wikimedia.org"

_DUMP_NAME = re.compile(r"(?P<wiki>\w+)-(?P<date>\d{8}|latest)-(?P<kind>[^/?]+)")
_ARTICLES = "pages-articles-multistream.xml.bz2"


def latest_dump(edition: str) -> tuple[str, Checksum]:
    """Return the dated URL and the checksum of an edition's latest dump.

    Unlike the file under `latest`, a dated one cannot change during a download.
    """
    if not re.fullmatch(r"[a-z][a-z_-]{1,20}", edition := edition.lower()):
        raise InputError(f"{edition!r} is not an edition. Give a code such as de, fr or simple.")
    wiki = edition.replace("-", "_").removesuffix("wiki") + "wiki"
    site = f"{os.environ.get('WORDSTILL_MIRROR', WIKIMEDIA).rstrip('/')}/{wiki}"
    for name, checksum in _published(f"{site}/latest/{wiki}-latest"):
        if name["kind"] == _ARTICLES:
            return f"{site}/{name['date']}/{name[0]}", checksum
    raise InputError(f"{site} lists no dump of articles. Check the edition's code, or give a dump's URL.")


def published_checksum(url: str) -> Checksum | None:
    """Return the checksum of a file with a Wikimedia dump's name, from the list beside it, or None."""
    folder, _, file = url.rpartition("/")
    if not (wanted := _DUMP_NAME.fullmatch(file)):
        return None
    listed = _published(f"{folder}/{wanted['wiki']}-{wanted['date']}")
    return next((checksum for name, checksum in listed if name["kind"] == wanted["kind"]), None)


def _published(prefix: str) -> Iterator[tuple[re.Match[str], Checksum]]:
    for algorithm in ("sha1", "md5"):
        with suppress(Missing):
            listing = fetch_small(f"{prefix}-{algorithm}sums.txt").decode(errors="replace")
            for digest, file in re.findall(r"^([0-9a-f]{32,40}) +\*?(\S+)", listing, re.MULTILINE):
                if name := _DUMP_NAME.fullmatch(file):
                    yield name, Checksum(algorithm, digest)
