import shutil
from functools import cache, partial
from pathlib import Path

import pytest
import tiny_models
import torch
import transformers
from encoders import TARGETS, encode, encoder, target
from hypothesis import given
from hypothesis import strategies as st

from support import NOUNS
from wordstill import db
from wordstill.distil.encoder.files import find_model
from wordstill.distil.encoder.packed import _Layer
from wordstill.distil.encoder.pieces import PieceFinder, Target


@torch.inference_mode()
def reference(name, encoding, targets):
    """Plain fp32 transformers, one sentence at a time."""
    tokenizer, model = (
        transformers.AutoTokenizer.from_pretrained(name),
        transformers.AutoModel.from_pretrained(name),
    )
    layer = int(encoding.partition(":")[2] or -1)
    vectors = []
    for sentence, start, end in targets:
        inputs = tokenizer(sentence, return_offsets_mapping=True)
        ids = inputs["input_ids"]
        at = [
            place for place, (low, high) in enumerate(inputs["offset_mapping"]) if low < end and high > start
        ]
        if encoding == "mask":
            spaced = tokenizer.convert_ids_to_tokens(ids[at[0] - 1]) == "Ġ"
            first = at[0] - spaced
            ids, at = [*ids[:first], tokenizer.mask_token_id, *ids[at[-1] + 1 :]], [first]
        vectors.append(
            model(torch.tensor([ids]), output_hidden_states=True).hidden_states[layer][0, at].mean(0)
        )
    return torch.stack(vectors)


@pytest.mark.parametrize("encoding", ["mask", "last", "layer:0", "layer:2"])
@pytest.mark.parametrize(
    ("architecture", "pieces", "path"),
    [
        ("bert", "wordpiece", "packed"),
        ("roberta", "bpe", "packed"),
        ("mpnet", "wordpiece", "packed"),
        ("distilbert", "wordpiece", "plain"),
        ("albert", "wordpiece", "plain"),
        ("electra", "bpe", "plain"),
    ],
)
def test_both_paths_agree_with_transformers(tiny_model, architecture, pieces, path, encoding):
    model = tiny_model(architecture, pieces)
    expected = reference(model, encoding, TARGETS)
    exact = encoder(model, encoding, precision="fp32")
    assert exact.model.description.endswith(path)
    assert torch.allclose(encode(exact, TARGETS), expected, atol=1e-4)
    assert torch.cosine_similarity(encode(encoder(model, encoding), TARGETS), expected).min() >= 0.999


@pytest.mark.parametrize(
    ("model", "encoding"),
    [
        ("sentence-transformers/all-mpnet-base-v2", "layer:5"),
        ("google-bert/bert-base-cased", "mask"),
        ("FacebookAI/roberta-base", "last"),
    ],
)
def test_real_models_agree_with_transformers(model, encoding):
    ours = encoder(model, encoding)
    assert ours.model.description.endswith("packed")
    some = TARGETS[::3]
    assert torch.cosine_similarity(encode(ours, some), reference(model, encoding, some)).min() >= 0.999


@torch.inference_mode()
def in_cached_prompt(name, before, word, after):
    """Run transformers on the whole text, but give each layer the prompt's states from without the word."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModel.from_pretrained(name)
    alone = model(**tokenizer(before + after, return_tensors="pt"), output_hidden_states=True).hidden_states
    whole = tokenizer(f"{before} {word}{after}", return_tensors="pt")
    start = len(tokenizer(before).input_ids) - 1
    end = start + whole.input_ids.shape[1] - alone[0].shape[1]

    def replace_prompt(states, _, given):
        return torch.cat([states[:, :start], given[0][:, start:end], states[:, start:]], 1), *given[1:]

    for layer, states in zip(model.encoder.layer, alone, strict=False):
        layer.register_forward_pre_hook(partial(replace_prompt, states))
    read = [place for place in range(start, end) if whole.tokens()[place] != "Ġ"]
    return model(**whole).last_hidden_state[0, read].mean(0)


@pytest.mark.parametrize("kind", [("bert", "wordpiece"), ("roberta", "bpe"), ("mpnet", "wordpiece")])
def test_a_cached_prompt_is_seen_by_the_word_but_does_not_see_it(tiny_model, kind):
    model, words = tiny_model(*kind), ["otter", "marmalade", "quiet harbour", "heron"]
    targets = [Target.prompt("stood by the {} on day", word) for word in words]
    found = encode(encoder(model, "cached:stood by the {} on day", precision="fp32"), targets)
    expected = torch.stack([in_cached_prompt(model, "stood by the", word, " on day") for word in words])
    assert torch.allclose(found, expected, atol=1e-4)
    assert not torch.allclose(found, reference(model, "last", targets), atol=1e-4)


def test_the_plain_path_runs_a_cached_prompt_whole(tiny_model):
    model, targets = tiny_model("distilbert"), [Target.prompt("the {} stood", "otter")]
    found = encode(encoder(model, "cached:the {} stood", precision="fp32"), targets)
    assert torch.allclose(found, reference(model, "last", targets), atol=1e-4)


def test_the_packed_path_runs_no_spare_layer_and_no_sentence_twice(tiny_model, monkeypatch):
    ours, rows = encoder(tiny_model(), "layer:2"), []
    finish = _Layer.finish
    monkeypatch.setattr(
        _Layer, "finish", lambda self, *given: rows.append(len(given[0])) or finish(self, *given)
    )
    sentence = "The otter saw the heron."
    encode(ours, [target(sentence, "otter"), target(sentence, "heron")])
    assert rows == [len(ours.model.pieces.whole([sentence])[0]), 2]


def test_the_plain_path_runs_no_spare_layer(tiny_model):
    ours, ran = encoder(tiny_model("distilbert"), "layer:1"), []
    with torch.nn.modules.module.register_module_forward_hook(
        lambda module, *_: ran.append(type(module).__name__)
    ):
        encode(ours, TARGETS[:2])
    assert ran.count("TransformerBlock") == 1


def test_a_masked_vector_ignores_the_hidden_word(tiny_model):
    vectors = encode(
        encoder(tiny_model(), "mask"),
        [target(f"We like {word} a lot.", word) for word in ("otter", "zymurgy")],
    )
    assert torch.equal(vectors[0], vectors[1])


@pytest.mark.parametrize("architecture", ["bert", "roberta"])
def test_a_long_sentence_is_cut_to_a_window_round_the_word(tiny_model, architecture):
    ours = encoder(tiny_model(architecture), "layer:1", precision="fp32")
    vectors = encode(ours, [target("quiet " * fillers + "lantern", "lantern") for fillers in (600, 900)])
    assert torch.equal(vectors[0], vectors[1])
    (found,) = ours.model.pieces.find([target("quiet " * 600 + "lantern", "lantern")], masked=False)
    assert len(found.ids) == {"bert": 66, "roberta": 64}[architecture]
    assert found.positions == (len(found.ids) - 2,)


def test_added_tokens_and_an_odd_width(tiny_model):
    model = tiny_model("roberta", "bpe", ("zymurgy",))
    assert encode(encoder(model, "last"), [target("We like zymurgy.", "zymurgy")]).shape == (1, 48)


@cache
def finder(kind):
    return PieceFinder(tokenizer := tiny_models.tokenizer(kind), 512), tokenizer


def spelled(kind, found):
    pieces = finder(kind)[1].convert_ids_to_tokens([found.ids[place] for place in found.positions])
    return "".join(piece.removeprefix("##").strip("Ġ▁ ") for piece in pieces).lower()


KINDS = ["wordpiece", "bpe", "unigram", "unsplit"]


@given(
    st.sampled_from(KINDS),
    st.lists(
        st.sampled_from([*NOUNS, "Heron", "the", "stood", "by", "xq", "[MASK]"]), min_size=1, max_size=8
    ),
    st.sampled_from([" ", ", ", "-", " ("]),
    st.data(),
)
def test_pieces_spell_the_word_and_no_neighbour(kind, words, separator, data):
    place = data.draw(st.integers(0, len(words) - 1))
    words[place] = words[place].strip("[]")
    start = len("".join(word + separator for word in words[:place]))
    chosen = Target(separator.join(words) + ".", start, start + len(words[place]))
    (found,) = finder(kind)[0].find([chosen], masked=False)
    assert spelled(kind, found) == words[place].lower()
    (masked,) = finder(kind)[0].find([chosen], masked=True)
    assert [at for at, piece in enumerate(masked.ids) if piece == finder(kind)[1].mask_token_id] == [
        *masked.positions
    ]


@pytest.mark.parametrize("word", ["\u200b", "ᚠᚢᚦ"])
def test_a_word_with_no_known_piece_gets_no_vector(word):
    assert finder("wordpiece")[0].find([target(f"The {word} stood.", word)], masked=False) == [None]


def test_unusable_models_are_refused(tiny_model, tmp_path):
    with pytest.raises(db.ModelError, match="no folder"):
        find_model(str(tmp_path / "nothing"))
    with pytest.raises(db.InputError, match="layers 0 to 3"):
        encoder(tiny_model(), "layer:4")
    folder = Path(shutil.copytree(tiny_model(), tmp_path / "model"))
    for name in ("tokenizer.json", "tokenizer_config.json"):
        (folder / name).unlink()
    with pytest.raises(db.ModelError, match="tokenizer"):
        encoder(str(folder), "last")
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(db.ModelError, match="no safetensors"):
        find_model(str(folder))


@pytest.mark.skipif(not torch.cpu._is_vnni_supported(), reason="int8 is exact only with VNNI")
def test_int8_stays_close_and_does_not_depend_on_the_batch():
    model = "sentence-transformers/all-mpnet-base-v2"
    ours = encoder(model, "layer:5", precision="int8")
    assert ours.model.description == "cpu, int8, packed"
    together = encode(ours, TARGETS)
    assert 0.995 <= torch.cosine_similarity(together, reference(model, "layer:5", TARGETS)).min() < 0.99999
    assert torch.cosine_similarity(encode(ours, TARGETS[-1:]), together[-1:]) >= 0.9995


def test_a_model_that_cannot_run_in_int8_runs_in_fp32(tiny_model):
    assert encoder(tiny_model("distilbert"), "last", precision="int8").model.description == "cpu, fp32, plain"
