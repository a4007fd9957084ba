"""The entailment model's fast path, and what the real model makes of plain cases."""

import pytest
import torch
import transformers

from wordstill import db, distil, query
from wordstill.distil.encoder.entailment import EntailmentModel
from wordstill.distil.encoder.files import find_model
from wordstill.distil.encoder.packed import PackedModel

PAIRS = [
    ("otter", "heron"),
    ("The quiet otter stood by the amber kettle near a narrow ferry on day 7.", "The heron stood by."),
    ("heron", "otter"),
]


def test_the_packed_path_agrees_with_transformers(tiny_entailment_model):
    ours = EntailmentModel(find_model(tiny_entailment_model), "cpu", "fp32")
    assert isinstance(ours.model.forward, PackedModel)
    stock = transformers.AutoModelForSequenceClassification.from_pretrained(tiny_entailment_model).eval()
    for found, ids in zip(ours(PAIRS), ours.model.pieces.joined(PAIRS), strict=True):
        with torch.no_grad():
            contradiction, entailment, neutral = stock(torch.tensor([ids])).logits[0].log_softmax(0).tolist()
        assert found == pytest.approx([entailment, neutral, contradiction], abs=1e-4)


def test_a_model_without_the_labels_is_refused(tiny_model):
    with pytest.raises(db.ModelError, match="entailment, neutral, contradiction"):
        EntailmentModel(find_model(tiny_model()), "cpu", "fp32")


def test_the_real_model_tells_a_synonym_from_an_opposite(store, monkeypatch):
    monkeypatch.delenv("WORDSTILL_ENTAILMENT_MODEL")
    db.add_space(store, "sizes", {"big": [9, 0, 0], "small": [9, 2, 0], "large": [9, 0, 3]})
    distil.judge(store, pairs=3, precision="fp32")
    entry = [(row["neighbour"], row["relation"]) for row in query.thesaurus(store, "big")]
    assert entry == [("large", "synonym"), ("small", "contrast")]
