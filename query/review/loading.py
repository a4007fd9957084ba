"""Load files of verdicts into a space."""

import logging
import os
from uuid import UUID

from wordstill.db.console.progress import some_of
from wordstill.db.store import Store
from wordstill.query.review.files import check_accepted, read_verdicts
from wordstill.query.review.verdicts import ACCEPT, REJECT, Recorded, record_verdicts

log = logging.getLogger(__name__)

File = str | os.PathLike[str] | None


def load_verdicts(
    store: Store,
    *,
    space: str | None = None,
    accept: File = None,
    reject: File = None,
    withdraw: File = None,
    dry_run: bool = False,
    decided_by: str | None = None,
    browser: UUID | None = None,
) -> Recorded:
    """Add the verdicts in files to a space's, and withdraw those on the pairs and words in `withdraw`."""
    accepted, rejected = read_verdicts(accept, kind=ACCEPT), read_verdicts(reject, kind=REJECT)
    check_accepted(accepted, rejected)
    for verdict, listed in [(ACCEPT, accepted), (REJECT, rejected)]:
        # A header that was not recognised, or a forgotten comma, shows here.
        read = [f"{word} in every pair" for word in listed.words] + [
            " => ".join(pair) for pair in listed.pairs
        ]
        if read and not dry_run:
            log.info("To %s: %s.", verdict, some_of(read, 4))
    given = [
        {"word": word, "neighbour": neighbour, "verdict": verdict}
        for verdict, listed in [(None, read_verdicts(withdraw)), (ACCEPT, accepted), (REJECT, rejected)]
        for word, neighbour in [*listed.pairs, *((word, None) for word in listed.words)]
    ]
    return record_verdicts(store, given, space=space, dry_run=dry_run, decided_by=decided_by, browser=browser)
