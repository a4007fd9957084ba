"""Define the commands that pass a thesaurus to and from its editors: `export`, `gaps` and `verdicts`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from wordstill import query
from wordstill.db.console.commands import SPACE, RowFormat, Yes, command, option
from wordstill.db.console.messages import confirm, log
from wordstill.db.console.output import Format, print_rows
from wordstill.db.console.progress import counted, some_of
from wordstill.db.relations import DEFAULT_MIN_CONFIDENCE
from wordstill.db.store import Store
from wordstill.query.cli.looking_up import app
from wordstill.query.exports.formats import DEFAULT_K, DEFAULT_MAX_RANK, EXTENSIONS, ExportFormat

File = Annotated[Path, typer.Argument(help=f"Ends in one of: {', '.join(EXTENSIONS)}. Or see --as.")]
LIMIT = option("limit", int, None, "List only this many terms or concepts.", min=1)


@command(
    app,
    SPACE,
    option("form", ExportFormat, None, "Default: by FILE's name.", "--as", case_sensitive=False),
    option("k", int, None, f"Thesaurus: neighbours for each word. Default: {DEFAULT_K}."),
    option("min_confidence", float, None, f"Of a synonym or counterpart. Default: {DEFAULT_MIN_CONFIDENCE}."),
    option("keep_forms", bool, False, "Judged synonyms: keep pairs that a stemmer joins."),
    option("max_rank", int, None, f"Nearest words as synonyms: how many. Default: {DEFAULT_MAX_RANK}."),
    option("min_score", float, None, "Nearest words: the lowest score. Default: the median best score."),
    option("mutual", bool, True, "Nearest words: each word must be near the other."),
    option("accept", Path, None, "Synonyms: pairs to add.", metavar="FILE"),
    option("reject", Path, None, "Synonyms: pairs and words to leave out.", metavar="FILE"),
    option("inflections", bool, True, "In a space of lemmas, also list each word's other forms."),
    option("base_uri", str, None, "SKOS: what stands before each concept's id.", metavar="URI"),
    option("unreviewed", bool, False, "Concepts: also those that an imported thesaurus lacks."),
    option(
        "other", str, None, "Glossary, or labels in SKOS: the space of the second language.", metavar="SPACE"
    ),
)
def export(store: Store, file: File, **options: Any) -> None:
    """Write vectors, a thesaurus, SKOS or search synonyms to FILE. Example: query export thesaurus.ttl"""
    done = query.export(store, file, **options)
    files = " and ".join(map(str, done.files))
    size = counted(done.words, {"concepts": "concept", "glossary": "pair"}.get(done.form.spec.kind, "word"))
    log.info("Wrote %s of %s to %s, as %s.", size, done.space, files, done.form)


@command(app, SPACE, LIMIT, option("unused", bool, False, "List the concepts that the corpus never uses."))
def gaps(store: Store, output_format: RowFormat = Format.TABLE, **options: Any) -> None:
    """List the terms that an imported thesaurus lacks, with likely parents. Example: query gaps --limit 30"""
    if not (listed := query.gaps(store, **options)):
        log.info("There are none, or `ingest thesaurus` has loaded no thesaurus for this space.")
    shown = ["term", "is_term", "frequency", "relation", "other", "confidence"]
    print_rows(listed, output_format, ["label"] if "unused" in options else shown)


@command(
    app,
    SPACE,
    option("accept", Path, None, "Accept the pairs in this file.", metavar="FILE"),
    option("reject", Path, None, "Reject the pairs and words in this file.", metavar="FILE"),
    option("withdraw", Path, None, "Withdraw any verdicts on those in this file.", metavar="FILE"),
    option("other", str, None, "The verdicts are on counterparts in this space.", metavar="SPACE"),
)
def verdicts(store: Store, output_format: RowFormat = Format.TABLE, yes: Yes = False, **options: Any) -> None:
    """List a space's verdicts on synonyms, or load some. Example: query verdicts --accept good.csv"""
    has_files = options.keys() - {"space", "other"}
    if has_files and "other" not in options:
        _load(store, options, yes)
        return
    listed = (query.counterpart_verdicts if "other" in options else query.verdicts)(store, **options)
    if has_files:
        return
    if output_format is Format.TABLE:
        listed = [row | {"decided_at": f"{row['decided_at']:%Y-%m-%d %H:%M}"} for row in listed]
    print_rows(listed, output_format)
    if not listed:
        log.info("There are no verdicts yet. Review pairs with `query serve`, or load a file with --accept.")


def _load(store: Store, options: dict[str, Any], yes: bool) -> None:
    """Load files, but reverse no stored verdict unless the user agrees."""
    # Undone before the question, since reviewers would wait for its lock meanwhile.
    with store.connection.transaction() as attempt:
        done = query.load_verdicts(store, **options)
        attempt.force_rollback = bool(done.reversed) and not yes
    if done.reversed:
        pairs = some_of(
            [f"{row['word']} => {row['neighbour']} (was {row['verdict']}ed)" for row in done.reversed], 5
        )
        log.warning("This reverses %s: %s.", counted(len(done.reversed), "one-way verdict"), pairs)
    if attempt.force_rollback:
        confirm("Nothing was loaded.")
        done = query.load_verdicts(store, **options)
    log.info("Changed %s of %s.", counted(done.changed, "one-way verdict"), done.space)
