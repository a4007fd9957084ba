"""Find the files to read, and give each a document id that stays the same from one ingest to the next."""

import os
from collections.abc import Iterator, Sequence
from filecmp import cmp
from os.path import relpath
from pathlib import Path
from uuid import UUID

from wordstill.db.connection import Connection, column, scalar
from wordstill.db.corpora import LONGEST_NAME, Corpus, corpus_named
from wordstill.db.errors import InputError
from wordstill.ingest.corpus.documents import Document, key_of
from wordstill.ingest.files.streams import STANDARD_INPUT, name_of
from wordstill.ingest.sources.text.pandoc import with_included
from wordstill.ingest.sources.text.readers import FileReader, bare_name, format_by_name
from wordstill.ingest.text.sentences import normalise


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


def _folder_of(root: Path) -> Path:
    return root if root.is_dir() else root.parent


def _ids(path: Path, folder: Path) -> list[str]:
    """Return the ids that a path in a folder may have: from the folder's name on, then from further up."""
    above, inside = _as_named(folder).parts[1:] or ("",), Path(relpath(path, folder)).parts
    return [normalise("/".join(above[start:] + inside)) for start in reversed(range(len(above)))]


class FileIds:
    """Gives each file its id: its path, starting from the name of the folder that the user gave.

    So the id stays the same if the folder is moved. If another folder of that name has the id, and is still
    there, the id starts further up. A file that `corpus` has keeps its id, by whatever path it is reached.
    If `roots` are the corpus's whole input, no folder outside them holds on to an id.
    """

    def __init__(self, connection: Connection, corpus: Corpus | None, roots: list[Path], are_all: bool):
        self._within = [_as_named(root) for root in roots if are_all]
        stored = connection.execute(
            "SELECT user_id, key, digest, path_key, path FROM wordstill.document "
            "WHERE corpus_id = %s AND retired_in IS NULL "
            "AND (path_key IS NOT NULL OR path IS NULL AND split_part(user_id, '/', 1) = ANY (%s)) "
            "ORDER BY length(user_id) DESC",  # A long file is known by its first part.
            [corpus and corpus.id, [normalise(_folder_of(root).resolve().name) for root in roots]],
        ).fetchall()
        self._stored = {key: (path_key, digest) for _, key, digest, path_key, _ in stored}
        self._known = {at: id_ for id_, key, _, *places in stored if key == key_of(id_) for at in places}
        self._files = {id_: path and Path(os.fsdecode(path)) for id_, *_, path in stored}

    def blank_document(self, path: Path, root: Path) -> Document:
        """Return a document with no text yet, which has the id of a file found at or under `root`."""
        if path == STANDARD_INPUT:
            return Document("", "", "", file=name_of(path))
        named, path_key = _as_named(path), key_of(str(path.resolve()))
        user_id = self._known.get(path_key) or self._known.get(bytes(named))
        user_id = user_id or self._new_id(path, _folder_of(root), path_key)
        self._files[user_id] = named
        return Document(user_id, "", "", file=name_of(path), path=bytes(named), path_key=path_key)

    def is_stored(self, document: Document) -> bool:
        """Tell whether the corpus has this file, with this content. Only an id's first file can be."""
        return self._stored.pop(key_of(document.user_id), None) == (document.path_key, document.digest)

    def _new_id(self, path: Path, folder: Path, path_key: UUID) -> str:
        """Return the longest id that a file may take over, as when it was moved, or the shortest free one."""
        # The first release stored no path_key, and named a linked folder after its target.
        first = "/".join([folder.resolve().name, *Path(relpath(path, folder)).parts])
        if (stored := self._stored.get(key_of(first))) and stored[0] in (None, path_key):
            return first
        ids = _ids(path, folder)
        free = [id_ for id_ in ids if not self._is_another(self._files.get(id_), path, folder)] or ids[-1:]
        return next(filter(self._files.get, reversed(free)), free[0])

    def _is_another(self, other: Path | None, path: Path, folder: Path) -> bool:
        """Tell whether `other` is in another folder that is still there, and is no mere copy of `path`."""
        if not other or (self._within and not any(map(other.is_relative_to, self._within))):
            return False
        its_folder = Path(*other.parts[: -len(Path(relpath(path, folder)).parts)])
        try:
            its_folder.stat()
            is_copy = other.exists() and cmp(other, path, shallow=False)
            return its_folder != _as_named(folder) and not is_copy
        except OSError as error:
            return isinstance(error, PermissionError)


def files_in(root: Path, reader: FileReader, unread: list[Path]) -> Iterator[Path]:
    """Yield a file with those that it includes, or a folder's files that `reader` wants. Count the others.

    Linked folders, folders that cannot be listed and broken links are also added to `unread`.
    """

    def pass_over(path: Path, reason: str = "folders and links that cannot be read") -> None:
        reader.skipped[reason] += 1
        unread.append(path)

    if not root.is_dir():
        yield from with_included(root)
        return
    for folder, subfolders, names in os.walk(root, onerror=lambda error: pass_over(Path(error.filename))):
        subfolders[:] = sorted(
            name for name in subfolders if not name.startswith((".", "__MACOSX", "node_modules"))
        )
        for link in filter(os.path.islink, (Path(folder, name) for name in subfolders)):
            pass_over(link, "linked folders")
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith((".", "~$"))):
            if not os.access(path, os.F_OK):
                pass_over(path)
            elif path.is_file() and (reader.read_as or format_by_name(path)):
                yield path
            else:
                extension = normalise(path.suffix.lower())[:12] or "no extension"
                reader.skipped[f"files of another type ({extension})"] += 1


def unread_faults(
    connection: Connection, corpus: Corpus | None, root: Path, unread: list[Path], read: set[Path]
) -> Iterator[InputError]:
    """Yield an error for each place under `root` whose documents would wrongly be taken for deleted.

    A linked folder is one only if the corpus has documents from it, and no file of its target was `read`.
    """
    had_documents = (
        "SELECT true FROM wordstill.document WHERE corpus_id = %s AND (retired_in > %s) IS NOT false "
        "AND coalesce(position(%s IN path) = 1, starts_with(user_id, %s)) LIMIT 1"
    )
    for path in unread:
        if not os.access(path, os.R_OK) or not path.is_symlink():
            yield InputError(f"Cannot read {path}. Check its permissions or its target.")
            continue
        starts = os.fsencode(f"{_as_named(path)}{os.sep}"), f"{_ids(path, root)[0]}/"
        target = path.resolve()
        had = corpus and scalar(connection, had_documents, [corpus.id, corpus.revision, *starts])
        if had and not any(file.is_relative_to(target) for file in read):
            yield InputError(f"The folder {path} has become a link, which is not followed. Name it too.")


def files_of_records(connection: Connection, corpus: Corpus | None) -> set[Path]:
    """Return the files from which the corpus has records."""
    listed = (
        "SELECT DISTINCT path FROM wordstill.document "
        "WHERE corpus_id = %s AND retired_in IS NULL AND path_key IS NULL AND path IS NOT NULL"
    )
    return {Path(os.fsdecode(path)).resolve() for path in column(connection, listed, [corpus and corpus.id])}
