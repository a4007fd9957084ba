"""Load CharacterBERT (El Boukkouri and others 2020): a BERT that reads whole words, by their bytes."""

import json
import pickle
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import torch
import transformers
from safetensors.torch import load_file
from tokenizers import PreTokenizedString, normalizers, pre_tokenizers
from torch import Tensor, nn
from torch.nn import functional

from wordstill.db.bulk import batched
from wordstill.db.errors import ModelError
from wordstill.distil.encoder.pieces import PieceFinder, Split

# The characters after the 256 bytes. The table's row for a character is one higher.
SENTENCE_START, SENTENCE_END, WORD_START, WORD_END, FILLER, MASK = range(256, 262)
MOST_WORDS_REMEMBERED = 50_000  # The character layer costs as much as four of BERT's, so it is cached.
WORDS_AT_ONCE = 256
SAFE_TORCH = "2.10"  # Before it, a crafted file could break out of the reader of plain tensors.

_CHARACTER_LAYER = "embeddings.word_embeddings."
_BERT_SETTINGS = (
    "hidden_size num_hidden_layers num_attention_heads intermediate_size hidden_act "
    "max_position_embeddings type_vocab_size layer_norm_eps"
).split()


class Spellings:
    """Numbers words as they are met, since the model has no vocabulary."""

    def __init__(self) -> None:
        self.characters: list[Sequence[int]] = []
        self._ids: dict[Sequence[int], int] = {}

    def id_of(self, characters: Sequence[int]) -> int:
        """Return the number of a word, which is given as bytes or as a tuple of special characters."""
        if characters not in self._ids:
            self._ids[characters] = len(self.characters)
            self.characters.append(characters)
        return self._ids[characters]

    def __deepcopy__(self, _: object) -> Self:
        return self  # The model's copy on a GPU must know of later words too.


class WordFinder(PieceFinder):
    """Cuts text as BERT does before it looks for word pieces: at spaces, and round each mark."""

    def __init__(self, spellings: Spellings, longest: int, *, lower_case: bool) -> None:
        self._spellings, self._normaliser = spellings, normalizers.BertNormalizer(lowercase=lower_case)
        start, end, self._mask = (spellings.id_of((one,)) for one in (SENTENCE_START, SENTENCE_END, MASK))
        self._opening, self._closing, self._room = [start], [end], longest - 2
        self._unknown, self._special, self._spaces = None, set(), set()

    def split(self, texts: Sequence[str]) -> list[Split]:
        """Return the ids of each text's words, and their spans."""
        found: list[Split] = []
        for text in texts:
            cut = PreTokenizedString(text)
            cut.normalize(self._normaliser.normalize)
            pre_tokenizers.BertPreTokenizer().pre_tokenize(cut)
            words = cut.get_splits(offset_referential="original", offset_type="char")
            ids = [self._spellings.id_of(word.encode()) for word, _, _ in words]
            found.append((ids, [span for _, span, _ in words].__getitem__))
        return found

    def ids_of(self, texts: Sequence[str]) -> list[list[int]]:
        """Return the ids of each text's words."""
        return [ids for ids, _ in self.split(texts)]


class CharacterLayer(nn.Module):
    """Takes the place of BERT's embedding table: convolutions over a word's bytes, then highway layers."""

    def __init__(
        self, weights: Mapping[str, Tensor], spellings: Spellings, config: Mapping[str, Any]
    ) -> None:
        super().__init__()
        self._spellings, self._length = spellings, config.get("max_word_length", 50)
        self._activation = torch.tanh if config.get("cnn_activation") == "tanh" else torch.relu
        self._remembered: dict[tuple[int, torch.device, torch.dtype], Tensor] = {}
        self.table = nn.Parameter(weights["_char_embedding_weights"])
        self.convolutions, self.highways = (
            _numbered(weights, "char_conv_"),
            _numbered(weights, "_highways._layers."),
        )
        self.projection = _weight_and_bias(weights, "_projection")

    def forward(self, ids: Tensor) -> Tensor:
        """Return the vector of each word."""
        keys = [(id_, self.table.device, self.table.dtype) for id_ in ids.flatten().tolist()]
        known = {key: self._remembered[key] for key in keys if key in self._remembered}
        for some in batched([key for key in dict.fromkeys(keys) if key not in known], WORDS_AT_ONCE):
            known |= (new := dict(zip(some, self._read([id_ for id_, _, _ in some]), strict=True)))
            if len(self._remembered) < MOST_WORDS_REMEMBERED:  # The common words are met first.
                self._remembered |= new
        return torch.stack([known[key] for key in keys]).view(*ids.shape, -1)

    def _read(self, ids: list[int]) -> Tensor:
        words = [[WORD_START, *self._spellings.characters[id_][: self._length - 2], WORD_END] for id_ in ids]
        characters = torch.tensor([word + [FILLER] * (self._length - len(word)) for word in words]) + 1
        embedded = self.table[characters.to(self.table.device)].transpose(1, 2)
        features = [functional.conv1d(embedded, *layer).amax(2) for layer in self.convolutions]
        vectors = self._activation(torch.cat(features, dim=1))
        for layer in self.highways:
            changed, gate = functional.linear(vectors, *layer).chunk(2, dim=1)
            vectors = torch.lerp(changed.relu(), vectors, gate.sigmoid())
        return functional.linear(vectors, *self.projection)


def load_character_bert(folder: Path, longest: int) -> tuple[PieceFinder, Any]:
    """Return the splitter of words, and transformers' BERT with the character layer in it."""
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    tokenizer_file = folder / "tokenizer_config.json"
    tokenizer = json.loads(tokenizer_file.read_text(encoding="utf-8")) if tokenizer_file.exists() else {}
    weights = _read_weights(folder)
    # A checkpoint that was saved with its training heads has a prefix before every name.
    prefix = next(name for name in weights if _CHARACTER_LAYER in name).partition(_CHARACTER_LAYER)[0]
    settings = {name: config[name] for name in _BERT_SETTINGS if name in config}
    shape = transformers.BertConfig(vocab_size=1, **settings)
    model: Any = transformers.BertModel(shape, add_pooling_layer=False)
    wanted = [name for name in model.state_dict() if not name.startswith(_CHARACTER_LAYER)]
    model.load_state_dict({name: weights[prefix + name] for name in wanted}, strict=False)
    own = {name.removeprefix(prefix + _CHARACTER_LAYER): values for name, values in weights.items()}
    model.embeddings.word_embeddings = CharacterLayer(own, spellings := Spellings(), config)
    longest = min(longest, model.config.max_position_embeddings)
    return WordFinder(spellings, longest, lower_case=tokenizer.get("do_lower_case", True)), model.float()


def _read_weights(folder: Path) -> Mapping[str, Tensor]:
    """Read the tensors. The published files are in PyTorch's own format, where any object is refused."""
    if (folder / "model.safetensors").exists():
        return load_file(folder / "model.safetensors")
    if torch.__version__ < SAFE_TORCH:  # It compares as a version.
        raise ModelError(
            f"To read pytorch_model.bin safely, torch must be {SAFE_TORCH} or later. Upgrade it."
        )
    try:
        weights: Mapping[str, Tensor] = torch.load(folder / "pytorch_model.bin", "cpu", weights_only=True)
    except pickle.UnpicklingError:
        raise ModelError(
            f"{folder}/pytorch_model.bin holds more than tensors, and is refused. Use the published file."
        ) from None
    return weights


def _weight_and_bias(weights: Mapping[str, Tensor], name: str) -> nn.ParameterList:
    return nn.ParameterList([weights[f"{name}.weight"], weights[f"{name}.bias"]])


def _numbered(weights: Mapping[str, Tensor], stem: str) -> Any:
    count = sum(name.startswith(stem) for name in weights) // 2
    return nn.ModuleList(_weight_and_bias(weights, f"{stem}{number}") for number in range(count))
