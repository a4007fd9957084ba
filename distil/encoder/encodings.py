"""Define the encodings: the ways to read one vector for a mention from a model.

Layer 0 is the first hidden state.
"""

import re
from dataclasses import dataclass, replace

from wordstill.db.errors import InputError

INPUT_TABLE = -1  # Stands among the layers for the table of word pieces, which has no position added.
PROMPTS = ("prompt:", "cached:", "sentence:")  # How the name of an encoding with a text starts.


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
    window: int | None = None  # How many word pieces the model sees on each side of the word.
    is_cached: bool = False  # The template is run once, and does not see the word.

    @property
    def label(self) -> str:
        """A short name for it, to use in the name of a space."""
        if self.template is not None and self.whole_sentence:
            return "sentence-prompt"
        return "".join(self.name.split(":")[:2]) + (f"-{self.window}" if self.window is not None else "")

    def in_domain(self, domain: str | None) -> "Encoding":
        """Return the encoding with the name of a field before its prompt, if it has a prompt."""
        if not domain or not self.name.startswith(PROMPTS):
            return self
        # The bare word serves other languages, so it gets no English round it.
        opening = "{}: " if self.template == "{}" else "in {}, "
        return replace(self, template=opening.format(domain.strip()) + str(self.template))

    @property
    def key(self) -> str:
        """The name under which its token vectors are stored.

        A token vector's key also has the hash of its text, so this name leaves out the prompt. A cached
        prompt has no token vectors but its spaces' own.
        """
        if self.is_cached:
            return f"cached:{self.layers[0]}:{self.template}"
        if self.whole_sentence:
            return "sentence"
        return self.name if self.template is None or self.name == "input" else f"layer:{self.layers[0]}"


def split_at_template(given: str) -> tuple[str, str]:
    """Split a list of encodings into its plain names and its prompt, if it has one."""
    found = re.search("|".join(PROMPTS), given)
    return (given[: found.start()], given[found.start() :]) if found else (given, "")


def parse_encodings(given: str, model_layers: int) -> list[Encoding]:
    """Parse encodings with commas between them. A prompt, which may hold commas itself, comes last."""
    names, prompt = split_at_template(given)
    listed = [name.strip().lower() for name in names.split(",") if name.strip()] + [prompt] * bool(prompt)
    every_layer = [*(f"layer:{layer}" for layer in range(model_layers + 1)), "avg"]
    expanded = [part for name in listed or [given] for part in (every_layer if name == "all" else [name])]
    return list(dict.fromkeys(parse_encoding(name, model_layers) for name in expanded))


def parse_encoding(name: str, model_layers: int) -> Encoding:
    """Parse the name of one encoding, for a model with this many layers."""
    top = (model_layers,)
    fixed = {
        "mask": Encoding("mask", top, masked=True),
        "last": Encoding(f"layer:{model_layers}", top),
        "avg": Encoding("avg", tuple(range(model_layers + 1))),
        "input": Encoding("input", (INPUT_TABLE,), template=" {}"),  # The pieces that it has in a sentence.
        "sentence": Encoding("sentence", top, whole_sentence=True),
        "iso": Encoding("iso:0", (0,), template="{}"),
    }
    if name in fixed:
        return fixed[name]
    name = re.sub(r"^last(?=:\d)", f"layer:{model_layers}", name)
    patterns = (
        r"(layer):(\d{1,4}):(\d{1,3})",
        r"(layer|iso):(\d{1,4})()",
        r"(prompt|cached):(?:(\d{1,4}):)?(.+)",
        r"(sentence):()(.+)",
    )
    found = next(filter(None, (re.fullmatch(pattern, name) for pattern in patterns)), None)
    if not found:
        raise InputError(
            f"There is no encoding {name!r}. Choose {', '.join(fixed)}, all, layer:N, layer:N:WINDOW, "
            f"iso:N, prompt:TEXT, cached:TEXT or sentence:TEXT."
        )
    kind, layer, detail = found[1], int(found[2] or model_layers), found[3]
    if layer > model_layers:
        raise InputError(
            f"The model has layers 0 to {model_layers}, so there is no {name}. Choose one of them."
        )
    if kind == "layer" and detail:
        return Encoding(f"layer:{layer}:{int(detail)}", (layer,), window=int(detail))
    if kind in ("layer", "iso"):
        return Encoding(f"{kind}:{layer}", (layer,), template="{}" if kind == "iso" else None)
    if detail.count("{}") != 1 or len(detail) > 1000:
        raise InputError(
            "A prompt is a short text with one {} for the word, as in 'prompt:another word for {}'."
        )
    if kind == "sentence":
        return Encoding(name, top, whole_sentence=True, template=detail)
    return Encoding(f"{kind}:{layer}:{detail}", (layer,), template=detail, is_cached=kind == "cached")
