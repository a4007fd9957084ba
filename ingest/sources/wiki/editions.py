"""Find Wikimedia's dumps and their checksums."""

import os
import re

from wordstill.db.errors import InputError
from wordstill.ingest.files.download import Checksum, fetch_text

WIKIMEDIA = "https://dumps.wikimedia.org"

_DUMP_NAME = re.compile(r"(?P<run>\w+-(?:\d{8}|latest))-(?P<kind>[^/?]+)")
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


def latest_dump(edition: str) -> str:
    """Return the dated URL of an edition's latest dump of articles.

    Unlike the file under `latest`, a dated one cannot change during a download.
    """
    if not re.fullmatch(r"[a-z][a-z_-]{1,20}", edition := edition.lower()):
        raise InputError(f"{edition!r} is not an edition. Give a code such as de, fr or simple.")
    code = edition.replace("-", "_").removesuffix("wiki")
    wiki = _WIKIS.get(code, code) + "wiki"
    site = f"{os.environ.get('WORDSTILL_MIRROR', WIKIMEDIA).rstrip('/')}/{wiki}"
    # The list is of the newest run, which may not have reached the articles. Their own feed has their date.
    for name, pattern, absent in [
        ("sha1sums.txt", rf"{wiki}-(\d{{8}})-{_ARTICLES}", (403, 404, 410)),
        (f"{_ARTICLES}-rss.xml", rf"{wiki}[/-](\d{{8}})", (404, 410)),
    ]:
        if dated := re.search(pattern, fetch_text(f"{site}/latest/{wiki}-latest-{name}", absent=absent)):
            return f"{site}/{dated[1]}/{wiki}-{dated[1]}-{_ARTICLES}"
    raise InputError(f"{site} lists no dump of articles. Check the edition's code, or give a dump's URL.")


def published_checksum(url: str) -> Checksum | None:
    """Return the checksum of a file with a Wikimedia dump's name, from the list beside it, or None."""
    folder, _, file = url.rpartition("/")
    if _EXPORT_NAME.fullmatch(file):
        lists, ending = {"sha256": "SHA256SUMS"}, file
    elif name := _DUMP_NAME.fullmatch(file):
        # The lists under `latest` give each file its dated name.
        lists, ending = {kind: f"{name['run']}-{kind}sums.txt" for kind in ("sha1", "md5")}, name["kind"]
    else:
        return None
    for algorithm, listing in lists.items():
        # Some servers refuse a file that they lack.
        text = fetch_text(f"{folder}/{listing}", absent=(403, 404, 410))
        if found := re.search(rf"^([0-9a-f]{{32,64}}) +\S*{re.escape(ending)}$", text, re.MULTILINE):
            return Checksum(algorithm, found[1])
    return None
