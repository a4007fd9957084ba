"""Export a space to a file."""

import logging
import os
import re
from collections.abc import Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import Any

from wordstill.db import sqlfile
from wordstill.db.connection import Connection
from wordstill.db.console.progress import progress
from wordstill.db.errors import InputError
from wordstill.db.files import replacing
from wordstill.db.spaces import Space, read_frequencies, require_vectors
from wordstill.db.store import Store
from wordstill.db.vectors import Vectors, read_batches
from wordstill.query.exports import keys, rule_files, thesaurus_files, vector_files
from wordstill.query.exports.expansions import weighted_rules
from wordstill.query.exports.formats import DEFAULT_K, EXTENSIONS, ExportFormat, format_of
from wordstill.query.exports.rules import Rules
from wordstill.query.exports.synonyms import synonyms
from wordstill.query.lookups.filters import check_count
from wordstill.query.lookups.forms import Forms, has_lemmas, inflections_of
from wordstill.query.lookups.headwords import reading

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Exported:
    """This is the report of a finished export."""

    space: str
    form: ExportFormat
    files: list[Path]
    words: int
    renamed: dict[str, str] = field(default_factory=dict)  # Maps a word to its key in the file.
    left_out: dict[tuple[str, str], str] = field(default_factory=dict)  # Why an engine cannot hold each pair.
    notes: list[str] = field(default_factory=list)  # What the command says about those pairs.


def export(
    store: Store,
    path: str | os.PathLike[str],
    *,
    space: str | None = None,
    form: str | None = None,
    k: int | None = None,
    min_confidence: float | None = None,
    keep_forms: bool = False,
    max_rank: int | None = None,
    min_score: float | None = None,
    mutual: bool = True,
    accept: str | os.PathLike[str] | None = None,
    reject: str | os.PathLike[str] | None = None,
    inflections: bool = True,
) -> Exported:
    """Write a space to a file, in the format `form` or else the one that the file's name implies.

    `k` is the number of neighbours for each word of a thesaurus, and the options after it are those of
    `synonyms`. With `inflections`, a space of lemmas also lists the other forms of its words. If the export
    fails, `path` is left as it was.
    """
    file = Path(path)
    chosen = format_of(file, form)
    kind = chosen.spec.kind
    if k is not None and kind != "thesaurus":
        endings = " or ".join(ending for ending, one in EXTENSIONS.items() if one.spec.kind == "thesaurus")
        remedy = "Use --max-rank" if kind == "synonyms" else "Leave it out"
        raise InputError(f"-k is for a thesaurus ({endings}), and {file} would be {chosen}. {remedy}.")
    choice: dict[str, Any] = {"min_confidence": min_confidence, "max_rank": max_rank, "min_score": min_score}
    choice |= {"accept": accept, "reject": reject, "keep_forms": keep_forms, "mutual": mutual}
    for name, value in choice.items():
        if value is not {"keep_forms": False, "mutual": True}.get(name) and kind != "synonyms":
            option = "--no-mutual" if name == "mutual" else "--" + name.replace("_", "-")
            remedy = "Leave it out" if form else "Add --as synonyms"
            raise InputError(f"{option} is for synonyms, and {file} would be {chosen}. {remedy}.")
    if any(verdicts and Path(verdicts).resolve() == file.resolve() for verdicts in (accept, reject)):
        raise InputError(f"The export would replace your verdicts in {file}. Give it another name.")

    with reading(store.connection, space) as found:
        forms = inflections_of(
            store.connection, found, wanted=inflections and kind in ("vectors", "thesaurus")
        )
        if kind == "thesaurus":
            depth = check_count("-k", DEFAULT_K if k is None else k)
            return _export_thesaurus(store.connection, found, file, chosen, forms, depth)
        if kind == "vectors":
            if inflections and has_lemmas(found):
                for row in sqlfile.load(__file__, "capitals").run(store.connection, {"space": found.id}):
                    forms.setdefault(row["word"], []).extend(row["spellings"])
            return _export_vectors(store.connection, require_vectors(found), file, chosen, forms)
        rules = (
            weighted_rules(store.connection, found)
            if kind == "weighted"
            else synonyms(store, space=found.name, form=chosen, inflections=inflections, **choice)
        )
    files = _write_rules(file, chosen, rules)
    return Exported(found.name, chosen, files, len(rules), left_out=rules.left_out, notes=rules.notes)


def _write_rules(file: Path, chosen: ExportFormat, rules: Rules) -> list[Path]:
    """Write the rules to `file`, and any overflow to NAME-2 and so on, in place of all earlier parts."""
    write, earlier = getattr(rule_files, chosen.spec.writer), _earlier_parts(file)
    parts: list[object] = [rules]
    if (most := chosen.spec.most_rules) and len(listed := list(rules.items())) > most:
        parts = [dict(listed[start : start + most]) for start in range(0, len(listed), most)]
        log.info("Load each file as a set, and list all the sets in one filter's synonyms_set.")
    later = {number: file.with_stem(f"{file.stem}-{number}") for number in range(2, len(parts) + 2)}
    _, following = later.popitem()
    for path in later.values():
        if path.exists() and path not in earlier:
            raise InputError(
                f"The export needs several files, but {path} is there, and is not marked as a part of it. "
                "Remove that file, or give the export another name."
            )
    with ExitStack() as opened:
        write(opened.enter_context(replacing(file)), parts[0])
        for number, path in later.items():
            write(opened.enter_context(replacing(path)), parts[number - 1], number)
    for path in sorted(earlier - set(later.values())):
        path.unlink()
        log.info("Removed %s, a part of the last export. Take its rules out of your engine too.", path)
    if chosen.spec.most_rules and following.exists():
        log.warning("%s is no part of this export. Remove it if an earlier release wrote it.", following)
    return [file, *later.values()]


def _earlier_parts(file: Path) -> set[Path]:
    """Return the files NAME-2 and so on that an export to `file` wrote. A name alone does not show that."""
    numbered = re.compile(rf"{re.escape(file.stem)}-([0-9]+){re.escape(file.suffix)}")
    named = ((path, numbered.fullmatch(path.name)) for path in file.parent.glob("*-*"))
    return {path for path, match in named if match and rule_files.is_part(path, int(match[1]))}


def _export_thesaurus(
    connection: Connection, space: Space, file: Path, chosen: ExportFormat, forms: Forms, k: int
) -> Exported:
    frequencies, written = read_frequencies(connection, space), count()
    entries = thesaurus_files.read_entries(connection, space, list(frequencies), k)
    counted = (entry for entry, _ in zip(entries, written, strict=False))
    with replacing(file) as stream:
        renamed = keys.rename(dict.fromkeys(chain(frequencies, *forms.values())), chosen.spec.key)
        getattr(thesaurus_files, chosen.spec.writer)(stream, counted, frequencies, forms)
    return Exported(space.name, chosen, [file], next(written), renamed)


def _export_vectors(
    connection: Connection, space: Space, file: Path, chosen: ExportFormat, forms: Forms
) -> Exported:
    frequencies = read_frequencies(connection, space)
    # The batches hold a transaction, which must end before the caller's does.
    with replacing(file) as stream, closing(_batches(connection, space)) as batches:
        renamed = keys.rename(dict.fromkeys(chain(frequencies, *forms.values())), chosen.spec.key)
        contents = vector_files.Contents(frequencies, space.dimensions or 0, batches, renamed, forms, [file])
        getattr(vector_files, chosen.spec.writer)(stream, contents)
    return Exported(space.name, chosen, contents.files, len(frequencies), renamed)


def _batches(connection: Connection, space: Space) -> Generator[Vectors, None, None]:
    with progress("Export", space.words, "words") as advance:
        for batch in read_batches(connection, space):
            yield batch
            advance(len(batch.words))
