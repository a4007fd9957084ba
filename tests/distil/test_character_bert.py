"""CharacterBERT, with seeded weights in the published layout."""

import json
import zlib
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
import torch
import transformers
from encoders import TARGETS, encode, encoder, target
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file

from support import NOUNS, invented_sentences, load
from wordstill import db, distil, query
from wordstill.distil.encoder.character_bert import SAFE_TORCH, Spellings, WordFinder
from wordstill.distil.encoder.files import find_model

SHAPE = {"hidden_size": 48, "intermediate_size": 96, "num_hidden_layers": 4, "num_attention_heads": 4}
PUBLISHED_FILTERS, FEW_FILTERS = (32, 32, 64, 128, 256, 512, 1024), (8, 8, 16)
SENTENCE = f"The Café's otter, 水獺, ate {'z' * 60}!"
# The first values of three words, from the authors' implementation with `seeded_weights(PUBLISHED_FILTERS)`.
EXPECTED = {
    "layer:2": [[0.3609, -0.1277, -1.4631], [0.1153, -0.3091, -1.1919], [0.002, 0.3262, -2.073]],
    "mask": [[0.0399, 0.6852, -0.898], [-0.1926, 0.414, -0.8562], [-0.3324, 0.3616, -1.2085]],
}

needs_safe_torch = pytest.mark.skipif(torch.__version__ < SAFE_TORCH, reason="needs a later torch")


def seeded_weights(filters):
    bert = transformers.BertModel(transformers.BertConfig(**SHAPE), add_pooling_layer=False)
    shapes = {name: values.shape for name, values in bert.state_dict().items() if "word_emb" not in name}
    total = sum(filters)
    layers = {f"char_conv_{place}": (count, 16, place + 1) for place, count in enumerate(filters)}
    layers |= {f"_highways._layers.{place}": (2 * total, total) for place in (0, 1)} | {
        "_projection": (48, total)
    }
    shapes["embeddings.word_embeddings._char_embedding_weights"] = (263, 16)
    for name, shape in layers.items():
        shapes[f"embeddings.word_embeddings.{name}.weight"] = shape
        shapes[f"embeddings.word_embeddings.{name}.bias"] = shape[:1]

    def seeded(name, shape):
        values = np.random.RandomState(zlib.crc32(name.encode())).uniform(-1, 1, shape) / shape[-1] ** 0.5
        return torch.tensor(values + name.endswith("LayerNorm.weight"), dtype=torch.float32)

    return {name: seeded(name, shape) for name, shape in shapes.items()}


def checkpoint(folder, weights, prefix="character_bert.", config=None, **saving):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(SHAPE | (config or {"model_type": "character_bert"})))
    torch.save(
        {prefix + name: values for name, values in weights.items()}, folder / "pytorch_model.bin", **saving
    )
    return str(folder)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("character-bert")
    (folder / "config.json").write_text(json.dumps(SHAPE))
    save_file(seeded_weights(FEW_FILTERS), folder / "model.safetensors")
    return str(folder)


@needs_safe_torch
def test_it_agrees_with_the_authors_implementation(tmp_path):
    model = checkpoint(tmp_path, seeded_weights(PUBLISHED_FILTERS))
    targets = [target(SENTENCE, word) for word in ("Café", "獺", "z" * 60)]
    for encoding, expected in EXPECTED.items():
        ours = encoder(model, encoding, precision="fp32")
        assert ours.model.description.endswith("packed")
        assert encode(ours, targets)[:, :3].numpy() == pytest.approx(np.array(expected), abs=2e-4)


@needs_safe_torch
def test_the_first_checkpoints_have_an_older_format_and_berts_config(small, tmp_path):
    weights = seeded_weights(FEW_FILTERS)
    older = checkpoint(
        tmp_path, weights, "bert.", {"model_type": "bert"}, _use_new_zipfile_serialization=False
    )
    assert torch.equal(*(encode(encoder(model, "last"), TARGETS) for model in (older, small)))


@needs_safe_torch
def test_only_this_model_has_its_pickle_fetched(tmp_path, monkeypatch):
    def download(name, allow_patterns, **_):
        folder = Path(
            checkpoint(tmp_path / name, seeded_weights(FEW_FILTERS), config={"model_type": name[4:]})
        )
        if "pytorch_model.bin" not in allow_patterns:
            (folder / "pytorch_model.bin").unlink()
        return folder

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    assert encode(encoder("ada/character_bert", "input"), TARGETS).shape == (len(TARGETS), 48)
    with pytest.raises(db.ModelError, match="no safetensors"):
        find_model("ada/bert")


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_no_object_is_unpickled(tmp_path):
    model = checkpoint(tmp_path, seeded_weights(FEW_FILTERS) | {"extra": Touches(tmp_path / "ran")})
    with pytest.raises(db.ModelError, match=r"more than tensors|torch must be"):
        encoder(model, "last")
    assert not (tmp_path / "ran").exists()


def test_ferrets_recipe_runs_and_takes_new_words(store, small):
    load(store, invented_sentences(40))
    distil.run_recipe(store, "ferret-character-bert", model=small, words=NOUNS, name="main")
    assert len(query.thesaurus(store, "otter", 5)) == 5
    assert distil.add_words(store, ["quiet"], "main.tokens") == ["quiet"]


@given(
    st.lists(st.text("aÉß水İ", min_size=1, max_size=5), min_size=1, max_size=5),
    st.sampled_from([" ", ", ", "\u200b-"]),
)
def test_the_words_that_are_read_spell_the_target(words, separator):
    finder = WordFinder(spellings := Spellings(), 64, lower_case=False)
    (found,) = finder.find([target(separator.join(words), words[-1])], masked=False)
    assert b"".join(spellings.characters[found.ids[place]] for place in found.positions).decode() == words[-1]
