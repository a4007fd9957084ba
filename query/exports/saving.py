"""Export a space to a file."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wordstill.db.errors import InputError
from wordstill.db.files import replacing
from wordstill.db.settings import flag_of
from wordstill.db.store import Store
from wordstill.query.exports import glossary, rule_files, word_files
from wordstill.query.exports.contents import Contents
from wordstill.query.exports.formats import DEFAULT_K, ExportFormat, format_of
from wordstill.query.exports.synonyms import synonyms, weighted_rules
from wordstill.query.lookups.counterparts import reading_both
from wordstill.query.lookups.headwords import reading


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
    base_uri: str | None = None,
    unreviewed: bool = False,
    other: str | None = None,
) -> Exported:
    """Write a space to a file or folder, in the format `form` or else the one that its name implies.

    `k` is the number of neighbours for each word of a thesaurus, and the options after it are those of
    `synonyms`. With `inflections`, a space of lemmas also lists the other forms of its words. `base_uri` and
    `unreviewed` are for concepts. `other` is an aligned space of a second language, for a glossary or for
    labels in SKOS. If the export fails, `path` is left as it was.
    """
    file = Path(path)
    chosen = format_of(file, form)
    if other and form is None and chosen is ExportFormat.CSV:
        chosen = ExportFormat.GLOSSARY
    kind = chosen.spec.kind
    if kind == "glossary" and not other:
        raise InputError("A glossary has two languages. Name the space of the second with --other.")
    if other and (kind not in ("glossary", "concepts") or chosen is ExportFormat.WORKBOOK):
        raise InputError(f"--other is for a glossary (.csv or .tbx) or SKOS, and {file} would be {chosen}.")
    if k is not None and kind != "thesaurus":
        remedy = "Use --max-rank" if kind == "synonyms" else "Leave it out"
        raise InputError(f"-k is for a thesaurus (.csv or .jsonl), and {file} would be {chosen}. {remedy}.")
    choice: dict[str, Any] = {"max_rank": max_rank, "min_score": min_score}
    choice |= {} if other else {"min_confidence": min_confidence}
    choice |= {"accept": accept, "reject": reject, "keep_forms": keep_forms, "mutual": mutual}
    for name, value in choice.items():
        if value is not {"keep_forms": False, "mutual": True}.get(name) and kind != "synonyms":
            option = "--no-mutual" if name == "mutual" else flag_of(name)
            remedy = "Leave it out" if form else "Add --as synonyms"
            raise InputError(f"{option} is for synonyms, and {file} would be {chosen}. {remedy}.")
    if (base_uri or unreviewed) and kind != "concepts":
        raise InputError(f"--base-uri and --unreviewed are for concepts, and {file} would be {chosen}.")
    if any(verdicts and Path(verdicts).resolve() == file.resolve() for verdicts in (accept, reject)):
        raise InputError(f"The export would replace your verdicts in {file}. Give it another name.")

    with reading(store.connection, space) as found:
        if other:
            with reading_both(store, found.name, other) as (_, second):
                pairs = glossary.read_glossary(found, second, min_confidence)
        if kind == "glossary":
            with replacing(file) as stream:
                getattr(glossary, chosen.spec.writer)(stream, pairs, found, second)
            return Exported(found.name, chosen, [file], len(pairs))
        if kind == "concepts":
            from wordstill.query.exports.concept_files import save_concepts  # Slow to import.

            translations = {second.language: pairs} if other else {}
            count = save_concepts(found, file, chosen.spec.writer, base_uri, unreviewed, translations)
            return Exported(found.name, chosen, [file], count)
        if kind in ("synonyms", "weighted"):
            rules = (
                weighted_rules(found)
                if kind == "weighted"
                else synonyms(store, space=found.name, form=chosen, inflections=inflections, **choice)
            )
            files = rule_files.save_parts(file, getattr(rule_files, chosen.spec.writer)(rules))
            return Exported(found.name, chosen, files, len(rules), left_out=rules.left_out, notes=rules.notes)
        contents = Contents(found, chosen.spec, file, inflections, DEFAULT_K if k is None else k)
        if chosen is ExportFormat.MODEL2VEC:  # The only folder.
            from wordstill.query.exports.static_model import write_model2vec  # Slow to import.

            write_model2vec(contents)
        else:
            with replacing(file) as stream:
                getattr(word_files, chosen.spec.writer)(stream, contents)
    return Exported(found.name, chosen, contents.files, contents.written, contents.renamed)
