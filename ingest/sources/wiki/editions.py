"""Find Wikimedia's dumps and their checksums."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from wordstill.db.errors import InputError
from wordstill.ingest.files.download import Checksum, Forbidden, Missing, fetch_small

WIKIMEDIA = "https://dumps.wikimedia.org"

_DUMP_NAME = re.compile(r"(?P<wiki>\w+)-(?P<date>\d{8}|latest)-(?P<kind>[^/?]+)")
_EXPORT_NAME = re.compile(r"\w+-\d{4}-\d\d-\d\d[^/?]+")  # One of the Content File Exports.
_ARTICLES = "pages-articles-multistream.xml.bz2"
# The languages whose wiki has an older name than their code.
_WIKIS = {
    "be_tarask": "be_x_old",
    "cbk": "cbk_zam",
    "gsw": "als",
    "lzh": "zh_classical",
    "nan": "zh_min_nan",
    "nb": "no",
    "rup": "roa_rup",
    "sgs": "bat_smg",
    "vro": "fiu_vro",
    "yue": "zh_yue",
}


def latest_dump(edition: str) -> tuple[str, Checksum | None]:
    """Return the dated URL of an edition's latest dump, and its checksum if the list under `latest` has it.

    Unlike the file under `latest`, a dated one cannot change during a download.
    """
    if not re.fullmatch(r"[a-z][a-z_-]{1,20}", edition := edition.lower()):
        raise InputError(f"{edition!r} is not an edition. Give a code such as de, fr or simple.")
    code = edition.replace("-", "_").removesuffix("wiki")
    wiki = _WIKIS.get(code, code) + "wiki"
    site = f"{os.environ.get('WORDSTILL_MIRROR', WIKIMEDIA).rstrip('/')}/{wiki}"
    for name, checksum in _published(f"{site}/latest/{wiki}-latest"):
        if name["kind"] == _ARTICLES:
            return f"{site}/{name['date']}/{name[0]}", checksum
    # That list is of the newest run, which may not have reached the articles. Their own feed has their date.
    try:
        feed = fetch_small(f"{site}/latest/{wiki}-latest-{_ARTICLES}-rss.xml").decode(errors="replace")
    except Forbidden:
        raise InputError(
            f"{site} refuses this client (403). Set WORDSTILL_CONTACT to your address, as Wikimedia asks, "
            "or WORDSTILL_MIRROR to a mirror."
        ) from None
    except Missing:
        feed = ""
    if not (dated := re.search(rf"{wiki}[/-](\d{{8}})", feed)):
        raise InputError(f"{site} lists no dump of articles. Check the edition's code, or give a dump's URL.")
    return f"{site}/{dated[1]}/{wiki}-{dated[1]}-{_ARTICLES}", None


def published_checksum(url: str) -> Checksum | None:
    """Return the checksum of a file with a Wikimedia dump's name, from the list beside it, or None."""
    folder, _, file = url.rpartition("/")
    if _EXPORT_NAME.fullmatch(file):
        return dict(_listed(f"{folder}/SHA256SUMS", "sha256")).get(file)
    if not (wanted := _DUMP_NAME.fullmatch(file)):
        return None
    listed = _published(f"{folder}/{wanted['wiki']}-{wanted['date']}")
    return next((checksum for name, checksum in listed if name["kind"] == wanted["kind"]), None)


def _published(prefix: str) -> Iterator[tuple[re.Match[str], Checksum]]:
    for algorithm in ("sha1", "md5"):
        for file, checksum in _listed(f"{prefix}-{algorithm}sums.txt", algorithm):
            if name := _DUMP_NAME.fullmatch(file):
                yield name, checksum


def _listed(url: str, algorithm: str) -> Iterator[tuple[str, Checksum]]:
    """Yield the names and checksums in a list, or nothing if there is no such list."""
    with suppress(Missing):
        listing = fetch_small(url).decode(errors="replace")
        for digest, file in re.findall(r"^([0-9a-f]{32,64}) +\*?(?:\S*/)?(\S+)", listing, re.MULTILINE):
            yield file, Checksum(algorithm, digest)
