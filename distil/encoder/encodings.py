"""The ways to read one vector for a mention from a model. Layer 0 is the embedding layer."""

import re
from dataclasses import dataclass

from wordstill.db.errors import InputError


@dataclass(frozen=True)
class Encoding:
    """The mean of `layers` over the target's word pieces. `name` is canonical, and keys token vectors."""

    name: str
    layers: tuple[int, ...]
    masked: bool = False


def parse_encoding(given: str, model_layers: int) -> Encoding:
    name = given.strip().lower()
    if name == "mask":
        return Encoding("mask", (model_layers,), masked=True)
    if name == "last":
        name = f"layer:{model_layers}"
    if numbered := re.fullmatch(r"layer:(\d{1,4})", name):
        if (layer := int(numbered[1])) > model_layers:
            raise InputError(
                f"The model has layers 0 to {model_layers}, so there is no {name}. Choose one of them."
            )
        return Encoding(f"layer:{layer}", (layer,))
    raise InputError(f"There is no encoding {given!r}. Choose mask, last or layer:N.")
