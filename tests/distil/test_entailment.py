"""The entailment model's fast path, and what the real model makes of plain cases."""

import pytest
import torch
import transformers

from wordstill import db, distil, query
from wordstill.distil.encoder.entailment import EntailmentModel
from wordstill.distil.encoder.files import find_model
from wordstill.distil.encoder.packed import PackedModel
from wordstill.distil.relations.entailment import find_entailment_model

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
    assert [row["neighbour"] for row in query.neighbours(store, "big")] == ["small", "large"]
    assert [row["neighbour"] for row in query.thesaurus(store, "big")] == ["large", "small"]
    # Three words give the fitted weights too little to name a relation, so the model is asked itself.
    answers = EntailmentModel(find_entailment_model(), "cpu", "fp32")([("big", "large"), ("big", "small")])
    assert answers.argmax(axis=1).tolist() == [0, 2]  # Entailment, and contradiction.
