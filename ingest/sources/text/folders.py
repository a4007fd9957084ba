"""Find the files to read, and give each a document id that stays the same from one ingest to the next."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from uuid import UUID

from wordstill.db.connection import Connection
from wordstill.db.corpora import LONGEST_NAME, Corpus, corpus_named
from wordstill.ingest.corpus.documents import Document, digest
from wordstill.ingest.files.streams import STANDARD_INPUT, name_of
from wordstill.ingest.sources.text.readers import bare_name
from wordstill.ingest.words.sentences import normalise


def default_corpus_name(connection: Connection, paths: Sequence[Path]) -> str:
    """Return a name for the corpus: that of the only input, or of the folder that holds all inputs."""
    if STANDARD_INPUT in paths:
        return "text"
    common = Path(os.path.commonpath([_as_named(path) for path in paths]))
    names = [common.name, common.resolve().name] if common.is_dir() else [bare_name(common).stem]
    names = [normalise(name)[:LONGEST_NAME] or "text" for name in names]
    # A linked folder goes by the link's name, unless a corpus already has that of its target.
    return next((name for name in names if corpus_named(connection, name)), names[0])


def _as_named(path: Path) -> Path:
    """Return an absolute path in which links keep their own names, since their targets may change."""
    return Path(os.path.normpath(path.absolute()))


def files_in(
    root: Path, is_wanted: Callable[[Path], bool], skipped: Counter[str], unreadable: Callable[[str], None]
) -> Iterator[Path]:
    """Yield `root` if it is a file, or else the wanted files under it, and count the others in `skipped`.

    `unreadable` is called with the name of each folder that cannot be listed, and of each broken link.
    """
    if not root.is_dir():
        yield root
        return
    for folder, subfolders, names in os.walk(root, onerror=lambda error: unreadable(error.filename)):
        subfolders[:] = sorted(
            name for name in subfolders if not name.startswith((".", "__MACOSX", "node_modules"))
        )
        skipped.update("linked folders" for name in subfolders if Path(folder, name).is_symlink())
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith((".", "~$"))):
            if not path.exists():
                unreadable(str(path))
            elif path.is_file() and is_wanted(path):
                yield path
            else:
                extension = normalise(path.suffix.lower())[:12] or "no extension"
                skipped[f"files of another type ({extension})"] += 1


class FileIds:
    """Gives each file its id: its path, starting from the name of the folder that the user gave.

    So the id stays the same if the folder is moved. A file that `corpus` already has keeps its id, by
    whatever path it is reached.
    """

    def __init__(self, connection: Connection, corpus: Corpus | None, rules: int) -> None:
        self._rules = rules
        known = (
            "SELECT path_key, user_id FROM wordstill.document "
            "WHERE corpus_id = %s AND retired_in IS NULL AND path_key IS NOT NULL"
        )
        self._known: dict[UUID, str] = (
            dict(connection.execute(known, [corpus.id]).fetchall()) if corpus else {}
        )

    def blank_document(self, path: Path, root: Path) -> Document:
        """Return a document with no text yet, which has the id of a file found at or under `root`."""
        if path == STANDARD_INPUT:
            return Document("", "", "", file=name_of(path))
        folder = root if root.is_dir() else root.parent
        inside = path.relative_to(folder).as_posix()
        if self._rules == 1:
            return Document(f"{folder.resolve().name}/{inside}", "", "", file=name_of(path))
        path_key = UUID(bytes=digest(str(path.resolve())))
        user_id = normalise(f"{_as_named(folder).name}/{inside}")
        user_id = self._known.setdefault(path_key, user_id)
        return Document(user_id, "", "", file=name_of(path), path_key=path_key)
