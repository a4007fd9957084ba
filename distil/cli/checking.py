"""Define the command that checks this machine's device."""

from typing import Any

from wordstill import distil
from wordstill.db.console.commands import RowFormat, command
from wordstill.db.console.output import Format, print_rows
from wordstill.db.errors import ModelError
from wordstill.distil.cli.shared import HARDWARE, app


@command(app, *HARDWARE)
def check(output_format: RowFormat = Format.TABLE, **options: Any) -> None:
    """Check and time the models on this machine, with no store or download. Example: distil check"""
    rows = distil.check(**options)
    print_rows(rows, output_format)
    if wrong := [row["job"] for row in rows if not row["agrees"]]:
        raise ModelError(
            f"This device gives other results than transformers does for: {', '.join(wrong)}. "
            "Run with --precision fp32, or with --device cpu."
        )
