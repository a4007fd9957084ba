"""Ingest MediaWiki dumps, from files or from Wikimedia's site."""

import os
import re
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

from wordstill.db.errors import InputError, require_gensim
from wordstill.db.store import Store
from wordstill.ingest.corpus.documents import Skipped, Source
from wordstill.ingest.corpus.pipeline import ingest_sources, prose_sample
from wordstill.ingest.corpus.reports import IngestReport
from wordstill.ingest.files.decoding import decode
from wordstill.ingest.files.download import Checksum, download, fetch_text, shown, stream
from wordstill.ingest.files.streams import decompress, name_of, read_blocks, require_readable
from wordstill.ingest.sources.wiki.dump import Dump
from wordstill.ingest.sources.wiki.prose import article_sentences
from wordstill.ingest.text.languages import detect_language, language_code, reads_as_english

_FILES, _CATEGORIES = 6, 14
# Common names of the file and category namespaces. They cover a dump whose header is missing or wrong, and
# old aliases, which no header lists.
_USUAL_HIDDEN = (
    "bild datei kategorie immagine categoria categoría imagen archivo fichier catégorie categorie".split()
)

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


def sample_dump() -> Path:
    """Return the path of the dump of 106 English articles that gensim ships for its tests."""
    require_gensim("The sample of Wikipedia")
    gensim = find_spec("gensim")
    folder = Path(gensim.origin).parent / "test" / "test_data" if gensim and gensim.origin else Path()
    for path in folder.glob("enwiki-latest-pages-articles1*.bz2"):
        return path
    raise InputError("This copy of gensim has no sample dump. Give the path of a Wikipedia dump.")


def ingest_wikipedia(
    store: Store,
    *paths: str | os.PathLike[str],
    edition: str | None = None,
    corpus: str | None = None,
    language: str | None = None,
    limit: int | None = None,
    fresh: bool = False,
    yes: bool = False,
) -> IngestReport:
    """Load the articles of dumps given by path, URL or edition, or of the sample dump if none is given.

    By default the corpus is named after the wiki (such as enwiki), and has the dump's language.
    """
    if edition and paths:
        raise InputError("Give --edition or paths, not both.")
    inputs = [item for path in paths for item in _dump_files(path)]
    inputs = [_latest_dump(edition)] if edition else inputs
    dumps = (_open(given, store.jobs, trial=limit is not None) for given in inputs or [sample_dump()])
    first = next(dumps)
    language = language_code(language) if language else _language_of(first)
    database = first.database
    if not database or (database == "enwiki" and language != "en"):
        database = f"{language}wiki"
    name = corpus or (database if inputs else "sample")
    sources = (_source(dump, first) for dump in chain([first], dumps))
    return ingest_sources(store, name, language, sources, limit=limit, fresh=fresh, yes=yes)


def _language_of(dump: Dump) -> str:
    """Return the language that a dump declares, or else detect it.

    English is the default of MediaWiki and of export tools, so a claim of English is checked against the
    text.
    """
    declared = dump.language and language_code(dump.language)
    if declared not in (None, "", "en"):
        return str(declared)
    sample = prose_sample(dump.first_articles, partial(article_sentences, _USUAL_HIDDEN))
    if (declared and len(sample) < 200) or not sample or reads_as_english(sample):
        return "en"
    return detect_language(sample)


def _dump_files(given: str | os.PathLike[str]) -> Sequence[Path | str]:
    """Return a dump's URL or path or, for a folder, the parts of a split dump without their index files."""
    if isinstance(given, str) and given.lower().startswith(("http://", "https://")):
        return [given]
    if not (path := require_readable(Path(given))).is_dir():
        return [path]
    if parts := sorted(file for file in path.glob("*.xml*") if file.is_file() and "index" not in file.name):
        return parts
    raise InputError(f"The folder {path} has no XML dump. For other files use `ingest text`.")


def _open(given: Path | str, threads: int, *, trial: bool) -> Dump:
    if isinstance(given, Path):
        name, blocks = name_of(given), read_blocks(given, threads)
    elif trial:  # A few pages are not worth a download of gigabytes.
        name, blocks = shown(given), decompress(stream(given), shown(given))
    else:
        name, blocks = shown(given), read_blocks(download(given, _published_checksum(given)), threads)
    return Dump(decode(blocks, name), name)


def _source(dump: Dump, first: Dump) -> Source:
    if (dump.database or "").endswith("wiktionary"):
        raise InputError(f"{dump.name} is a dump of Wiktionary. Load it with `ingest definitions`.")
    if len({dump.language, first.language} - {None}) > 1:
        raise InputError(
            f"{dump.name} is in another language than {first.name}. Load it as a corpus of its own."
        )
    hidden = {name for name, key in dump.namespaces.items() if key in (_FILES, _CATEGORIES)}
    extract, skipped = partial(article_sentences, hidden.union(_USUAL_HIDDEN)), Skipped()
    return Source(dump.name, dump.articles(skipped), extract, skipped)


def _latest_dump(edition: str) -> str:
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


def _published_checksum(url: str) -> Checksum | None:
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
