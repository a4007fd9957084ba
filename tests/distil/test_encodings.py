"""Each encoding and pooling against its definition, and the real tokenizers on awkward words."""

from functools import cache

import numpy as np
import pytest
import torch
import transformers

from support import column, invented_sentences, load
from wordstill import db, distil, query
from wordstill.distil import Recipe
from wordstill.distil.encoder.batches import Encoder
from wordstill.distil.encoder.pieces import PieceFinder, Target

SENTENCE = "The quiet zebu stood by the harbour."


@torch.inference_mode()
def states(folder, text):
    """(layer, piece, dimension) for all pieces, the positions of "zebu", and the input table's rows."""
    tokenizer, model = (
        transformers.AutoTokenizer.from_pretrained(folder),
        transformers.AutoModel.from_pretrained(folder),
    )
    inputs, start = tokenizer(text, return_offsets_mapping=True), text.index("zebu")
    at = [
        place
        for place, (low, high) in enumerate(inputs["offset_mapping"])
        if low < start + 4 and high > start
    ]
    ids = torch.tensor([inputs["input_ids"]])
    return (
        torch.cat(model(ids, output_hidden_states=True).hidden_states),
        at,
        model.get_input_embeddings()(ids)[0],
    )


@pytest.mark.parametrize("architecture", ["bert", "distilbert"])
def test_encodings_follow_their_definitions_in_one_pass_for_each_input(
    store, tiny_model, architecture, monkeypatch
):
    load(store, [SENTENCE])
    model, passes, run = tiny_model(architecture), [], Encoder._forward
    monkeypatch.setattr(Encoder, "_forward", lambda self, *given: passes.append(1) or run(self, *given))
    recipe = Recipe(
        model=model, words=["zebu"], encoding="input,avg,layer:1,sentence,iso,prompt:2:well, a {} word"
    )
    report = distil.run(store, recipe, name="x", precision="fp32")
    hidden, at, table = states(model, SENTENCE)
    alone, prompted = states(model, "zebu"), states(model, "well, a zebu word")
    expected = {
        "x-input": table[at].mean(0),
        "x-avg": hidden[:, at].mean((0, 1)),
        "x-layer1": hidden[1, at].mean(0),
        "x-sentence": hidden[-1].mean(0),
        "x-iso0": alone[0][0, alone[1]].mean(0),
        "x-prompt2": prompted[0][2, prompted[1]].mean(0),
    }
    assert len(at) > 1 and report.spaces == list(expected) and len(passes) == 4
    for space, vector in expected.items():
        assert query.vector(store, "zebu", space=space) == pytest.approx(vector.tolist(), abs=3e-3), space


def test_a_window_hides_the_rest_and_a_prompt_can_be_read_whole(store, tiny_model):
    load(store, ["1 2 3 4 zebu 5 6 7"])
    recipe = Recipe(model=tiny_model(), words=["zebu"], encoding="layer:2:0,layer:2,sentence:well, a {}")
    distil.run(store, recipe, name="x", precision="fp32")
    alone, whole = states(tiny_model(), "zebu"), states(tiny_model(), "1 2 3 4 zebu 5 6 7")
    expected = {
        "x-layer2-0": alone[0][2, alone[1]].mean(0),
        "x-layer2": whole[0][2, whole[1]].mean(0),
        "x-sentence-prompt": states(tiny_model(), "well, a zebu")[0][-1].mean(0),
    }
    for space, vector in expected.items():
        assert query.vector(store, "zebu", space=space) == pytest.approx(vector.tolist(), abs=3e-3), space
    finder = PieceFinder(transformers.AutoTokenizer.from_pretrained(tiny_model()), 64)
    (found,) = finder.find([Target("1 2 3 4 zebu 5 6 7", 8, 12)], masked=False, window=2)
    assert found.ids == finder.whole(["3 4 zebu 5 6"])[0]


def test_all_keeps_each_layer_beside_their_mean(store, tiny_model):
    load(store, invented_sentences(40))
    recipe = Recipe(model=tiny_model(), words=["otter", "heron"], encoding="all")
    assert distil.run(store, recipe, name="x").spaces == ["x-layer0", "x-layer1", "x-layer2", "x-layer3", "x"]
    layers = [query.vector(store, "otter", space=f"x-layer{layer}") for layer in range(4)]
    assert query.vector(store, "otter") == pytest.approx(np.mean(layers, axis=0), abs=3e-3)
    assert column(store, "SELECT space FROM wordstill.spaces WHERE thesaurus_depth > 0") == ["x"]
    assert not distil.run(store, recipe, name="x").built


def test_a_word_in_isolation_needs_no_mention(store, tiny_model):
    load(store, ["We left Paris today."])
    assert distil.run(store, Recipe(model=tiny_model(), words=["paris", "otter"], encoding="iso")).words == 2
    assert sorted(column(store, "SELECT sentence FROM wordstill.selections")) == ["Paris", "otter"]


def test_poolings(store, tiny_model):
    load(store, invented_sentences(40))
    for pooling in ("normsum", "pc1"):
        distil.run(store, Recipe(model=tiny_model(), words=["otter"], pooling=pooling), name=pooling)
    tokens = np.array(
        column(store, "SELECT embedding::real[] FROM wordstill.token_vectors WHERE space = 'pc1'")
    )
    total, leading = tokens.sum(0), np.linalg.eigh(tokens.T @ tokens)[1][:, -1]
    assert query.vector(store, "otter", space="normsum") == pytest.approx(
        total / np.linalg.norm(total), abs=3e-4
    )
    assert query.vector(store, "otter", space="pc1") == pytest.approx(
        leading * np.sign(leading @ total), abs=3e-4
    )


@pytest.mark.parametrize("encoding", ["layer:-1", "first", "prompt:no slot", "iso:9"])
def test_unknown_encodings_are_refused(store, tiny_model, encoding):
    load(store, [SENTENCE])
    with pytest.raises(db.InputError):
        distil.run(store, Recipe(model=tiny_model(), encoding=encoding))


@cache
def real(name):
    return PieceFinder(tokenizer := transformers.AutoTokenizer.from_pretrained(name), 512), tokenizer


@pytest.fixture(
    params=[
        "google-bert/bert-base-cased",
        "google-bert/bert-base-uncased",
        "FacebookAI/roberta-base",
        "FacebookAI/xlm-roberta-base",
        "distilbert/distilbert-base-uncased",
        "sentence-transformers/all-mpnet-base-v2",
        "sentence-transformers/all-MiniLM-L6-v2",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    ]
)
def pieces(request):
    finder, tokenizer = real(request.param)

    def find(marked, *, masked=False):
        before, word, after = marked.split("|")
        return finder.find([Target(before + word + after, len(before), len(before + word))], masked=masked)[0]

    find.tokenizer = tokenizer
    return find


@pytest.mark.parametrize(
    "marked",
    [
        "|Heron| nests hide a heron.",
        "Heron nests hide a |heron|.",
        "A well-worn |kettle|, dented.",
        "İzmir has a |harbour|.",
        "Send a |résumé| and resume.",
        "Send a résumé and |resume|.",
        "Il colore dell'|acqua|.",
        "Write [MASK] or <mask> or </s> in the |gap|.",
        "word " * 600 + "|lantern|",
        "|lantern|" + " word" * 600,
    ],
    ids=range(10),
)
def test_real_tokenizers_give_the_word_and_no_neighbour(pieces, marked):
    found, masked, tokenizer = pieces(marked), pieces(marked, masked=True), pieces.tokenizer
    spelled = tokenizer.decode([found.ids[place] for place in found.positions]).strip().lower()
    assert spelled.replace("é", "e") == marked.split("|")[1].lower().replace("é", "e")
    assert [place for place, piece in enumerate(masked.ids) if piece == tokenizer.mask_token_id] == [
        *masked.positions
    ]
    assert len(found.ids) <= 512 and found.ids.count(tokenizer.sep_token_id) == 1


@pytest.mark.parametrize(
    "marked", ["We like |marmalade| a lot.", "|Marmalade| is bitter.", "We like |ümlauts| a lot."]
)
def test_one_mask_stands_for_the_whole_word_and_its_space(pieces, marked):
    before, _, after = marked.split("|")
    tokenizer = pieces.tokenizer
    whole = tokenizer(marked.replace("|", ""))["input_ids"]
    lead = tokenizer(before.strip())["input_ids"][:-1]
    tail = whole[-1 - len(tokenizer(after, add_special_tokens=False)["input_ids"]) :]
    assert list(pieces(marked, masked=True).ids) == [*lead, tokenizer.mask_token_id, *tail]


@pytest.mark.parametrize("word", ["\u200b", "ᚠᚢᚦ"])
def test_a_real_tokenizer_never_gives_only_the_unknown_token(pieces, word):
    found = pieces(f"The |{word}| stood.")
    assert found is None or {found.ids[place] for place in found.positions} - {pieces.tokenizer.unk_token_id}
