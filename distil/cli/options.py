"""The command-line options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Strategy = Annotated[str, typer.Option(help="A name from `distil strategies`, a .sql file, or a+b.")]
Mentions = Annotated[int, typer.Option("-n", help="Mentions for each word.")]
Seed = Annotated[int, typer.Option(help="The same corpus and seed give the same sentences.")]
MinWords = Annotated[int, typer.Option(help="Shortest sentence to choose, in words.")]
MaxWords = Annotated[int, typer.Option(help="Longest sentence to choose, in words.")]
PmiFloor = Annotated[int, typer.Option(help="Fewest sentences that a PMI partner shares with the word.")]
PmiCap = Annotated[int, typer.Option(help="Above this many mentions, PMI comes from a sample. 0: never.")]
Pad = Annotated[bool, typer.Option("--pad/--no-pad", help="Make up a shortfall with random mentions.")]
Varied = Annotated[
    bool | None,
    typer.Option("--varied/--no-varied", help="Avoid sentences that differ only in names and numbers."),
]
Support = Annotated[
    int | None,
    typer.Option(metavar="N", help="Make the vocabulary up to N words, for `ground` to learn from."),
]
Forms = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Two columns, form and lemma, to pool inflections.")
]
Plurals = Annotated[
    bool, typer.Option("--plurals/--no-plurals", help="Count English plurals as the singular.")
]
OrdinaryCase = Annotated[
    bool, typer.Option("--ordinary-case/--no-ordinary-case", help="Prefer apple to Apple Inc.")
]
Params = Annotated[
    list[str] | None, typer.Option("--param", metavar="NAME=VALUE", help="For the strategy. Repeatable.")
]
Pool = Annotated[
    int | None, typer.Option(min=1, help="Short for --param pool=N: how many mentions to choose among.")
]
Words = Annotated[Path | None, typer.Option(metavar="FILE", help="The words and phrases, one to a line.")]
WordsOf = Annotated[str | None, typer.Option(metavar="SPACE", help="Take the words of this space.")]
Phrases = Annotated[bool, typer.Option("--phrases", help="Add the corpus's own collocations.")]
Include = Annotated[list[str] | None, typer.Option(metavar="WORD", help="One more word. Repeatable.")]
Replace = Annotated[bool, typer.Option("--replace", help="Rebuild a space that has another recipe.")]
Top = Annotated[int | None, typer.Option(help="Take this many of the most frequent content words.")]
Model = Annotated[str | None, typer.Option(help="A Hugging Face name, or a folder.")]
Encodings = Annotated[
    list[str] | None,
    typer.Option(
        "--encoding",
        help="layer:N, last, mask, avg, all, input, sentence, iso:N, prompt:TEXT and more. Repeatable.",
    ),
]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]
Precision = Annotated[
    Literal["auto", "fp32", "bf16", "fp16", "int8"],
    typer.Option(
        help="auto: the fastest float that is accurate. int8 is faster on many CPUs, and less exact."
    ),
]
