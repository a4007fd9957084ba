"""The command-line options that decide a selection."""

from pathlib import Path
from typing import Annotated

import typer

Strategy = Annotated[str, typer.Option(help="How to choose a word's sentences: pmi or random.")]
Mentions = Annotated[int, typer.Option("-n", help="Mentions for each word.")]
Seed = Annotated[int, typer.Option(help="The same corpus and seed give the same sentences.")]
MinWords = Annotated[int, typer.Option(help="Shortest sentence to choose, in words.")]
MaxWords = Annotated[int, typer.Option(help="Longest sentence to choose, in words.")]
PmiFloor = Annotated[int, typer.Option(help="Fewest sentences that a PMI partner shares with the word.")]
PmiCap = Annotated[int, typer.Option(help="Above this many mentions, PMI comes from a sample. 0: never.")]
Pad = Annotated[bool, typer.Option("--pad/--no-pad", help="Make up a shortfall with random mentions.")]
Forms = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Two columns, form and lemma, to pool inflections.")
]
Plurals = Annotated[
    bool, typer.Option("--plurals/--no-plurals", help="Count English plurals as the singular.")
]
OrdinaryCase = Annotated[
    bool, typer.Option("--ordinary-case/--no-ordinary-case", help="Prefer apple to Apple Inc.")
]
