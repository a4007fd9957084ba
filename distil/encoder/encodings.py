"""The ways to read one vector for a mention from a model. Layer 0 is the first hidden state."""

import re
from dataclasses import dataclass

from wordstill.db.errors import InputError

INPUT_TABLE = -1  # Stands among the layers for the table of word pieces, which has no position added.


@dataclass(frozen=True)
class Encoding:
    """The mean of `layers`, over the target's word pieces or over the whole sentence.

    With a `template` the input is that text round the word, in place of sentences from the corpus.
    """

    name: str
    layers: tuple[int, ...]
    masked: bool = False
    whole_sentence: bool = False
    template: str | None = None

    @property
    def label(self) -> str:
        """For the name of a space."""
        return "".join(self.name.split(":")[:2])

    @property
    def key(self) -> str:
        """Keys token vectors, together with the text; so a prompt needs no key of its own."""
        return self.name if self.template is None or self.name == "input" else f"layer:{self.layers[0]}"


def parse_encodings(given: str, model_layers: int) -> list[Encoding]:
    """Names with commas between. A prompt, which may hold commas itself, comes last."""
    names, prompted, prompt = given.partition("prompt:")
    listed = [name.strip().lower() for name in names.split(",") if name.strip()] + [prompted + prompt] * bool(
        prompted
    )
    every_layer = [*(f"layer:{layer}" for layer in range(model_layers + 1)), "avg"]
    expanded = [part for name in listed or [given] for part in (every_layer if name == "all" else [name])]
    return list(dict.fromkeys(parse_encoding(name, model_layers) for name in expanded))


def parse_encoding(name: str, model_layers: int) -> Encoding:
    top = (model_layers,)
    fixed = {
        "mask": Encoding("mask", top, masked=True),
        "last": Encoding(f"layer:{model_layers}", top),
        "avg": Encoding("avg", tuple(range(model_layers + 1))),
        "input": Encoding(
            "input", (INPUT_TABLE,), template=" {}"
        ),  # The pieces that it has inside a sentence.
        "sentence": Encoding("sentence", top, whole_sentence=True),
        "iso": Encoding("iso:0", (0,), template="{}"),
    }
    if name in fixed:
        return fixed[name]
    found = re.fullmatch(r"(layer|iso):(\d{1,4})()", name) or re.fullmatch(
        r"(prompt):(?:(\d{1,4}):)?(.+)", name
    )
    if not found:
        raise InputError(
            f"There is no encoding {name!r}. Choose {', '.join(fixed)}, all, layer:N, iso:N or prompt:TEXT."
        )
    kind, layer, template = found[1], int(found[2] or model_layers), found[3]
    if layer > model_layers:
        raise InputError(
            f"The model has layers 0 to {model_layers}, so there is no {name}. Choose one of them."
        )
    if kind != "prompt":
        return Encoding(f"{kind}:{layer}", (layer,), template="{}" if kind == "iso" else None)
    if template.count("{}") != 1 or len(template) > 1000:
        raise InputError(
            "A prompt is a short text with one {} for the word, as in 'prompt:another word for {}'."
        )
    return Encoding(f"prompt:{layer}:{template}", (layer,), template=template)
