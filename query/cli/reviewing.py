"""Define the command `query verdicts`."""

from pathlib import Path
from typing import Any

from wordstill import query
from wordstill.db.console.commands import SPACE, RowFormat, Yes, command, option
from wordstill.db.console.messages import confirm, log
from wordstill.db.console.output import Format, print_rows
from wordstill.db.console.progress import counted, some_of
from wordstill.db.store import Store
from wordstill.query.cli.looking_up import app


@command(
    app,
    SPACE,
    option("accept", Path, None, "Accept the pairs in this file.", metavar="FILE"),
    option("reject", Path, None, "Reject the pairs and words in this file.", metavar="FILE"),
    option("withdraw", Path, None, "Withdraw any verdicts on those in this file.", metavar="FILE"),
)
def verdicts(store: Store, output_format: RowFormat = Format.TABLE, yes: Yes = False, **options: Any) -> None:
    """List a space's verdicts on synonyms, or load some. Example: query verdicts --accept good.csv"""
    if options.keys() - {"space"}:
        _load(store, options, yes)
        return
    listed = query.verdicts(store, **options)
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
