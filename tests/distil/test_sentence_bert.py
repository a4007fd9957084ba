"""The encoding `sentence` beside sentence-transformers, on tiny models of each kind."""

import json
import pickle
import shutil
from pathlib import Path

import huggingface_hub
import pytest
import torch
import transformers
from encoders import TARGETS, encode, encoder
from huggingface_hub.errors import GatedRepoError
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense, Normalize, Pooling, Transformer

from support import NOUNS, invented_sentences, load
from wordstill import db, distil, query
from wordstill.distil.encoder.encodings import parse_encoding
from wordstill.distil.encoder.files import find_model
from wordstill.distil.encoder.sentence_modules import POOLING_FLAGS
from wordstill.distil.encoder.setup import Setup, run_on_node

PROMPT = {"prompts": {"query": "Quiet otter: ", "passage": "no: "}, "default_prompt_name": "query"}


def saved(folder, model, *later, **options):
    SentenceTransformer(modules=[Transformer(model), *later], device="cpu", **options).save(
        str(folder), create_model_card=False
    )
    return folder


def assert_agrees(folder):
    peer = SentenceTransformer(str(folder), device="cpu")
    expected = peer.encode([one.sentence for one in TARGETS], convert_to_tensor=True)
    assert torch.allclose(
        encode(encoder(str(folder), "sentence", precision="fp32"), TARGETS), expected, atol=1e-4
    )


@pytest.mark.parametrize("mode", [*POOLING_FLAGS, ("max", "cls")])
@pytest.mark.parametrize("pools_prompt", [True, False])
def test_each_pooling_with_a_prompt(tiny_model, tmp_path, mode, pools_prompt):
    assert_agrees(saved(tmp_path, tiny_model(), Pooling(48, mode, include_prompt=pools_prompt), **PROMPT))


def test_dense_modules_and_normalising(tiny_model, tmp_path):
    torch.manual_seed(0)
    plain = Dense(20, 20, bias=False, activation_function=torch.nn.Identity(), use_residual=True)
    later = [Pooling(48, "cls"), Dense(48, 20), plain, Normalize(), Dense(20, 8, use_residual=True)]
    assert_agrees(saved(tmp_path, tiny_model("mpnet"), *later))


def test_the_files_of_earlier_versions(tiny_model, tmp_path):
    saved(tmp_path, tiny_model("roberta", "bpe"), Pooling(48), prompts={"query": "unused: "})
    flags = {flag: mode in ("cls", "mean") for mode, flag in POOLING_FLAGS.items()}
    (tmp_path / "1_Pooling/config.json").write_text(json.dumps(flags | {"word_embedding_dimension": 48}))
    (tmp_path / "sentence_bert_config.json").write_text('{"max_seq_length": 64, "do_lower_case": true}')
    assert_agrees(tmp_path)


def test_a_t5_without_its_decoder(tiny_model, tmp_path):
    config = transformers.T5Config(vocab_size=400, d_model=48, d_ff=96, d_kv=12, num_layers=2, num_heads=4)
    transformers.T5EncoderModel(config).save_pretrained(tmp_path / "t5")
    transformers.AutoTokenizer.from_pretrained(tiny_model()).save_pretrained(tmp_path / "t5")
    assert_agrees(saved(tmp_path / "model", str(tmp_path / "t5"), Pooling(48), Dense(48, 8), Normalize()))


def test_a_prompt_reaches_only_sentences_and_other_modules_outdate_only_those(store, tiny_model, tmp_path):
    def build(model, name):
        recipe = distil.Recipe(model=str(model), words=NOUNS, n=2, encoding="last,sentence")
        return distil.run(store, recipe, name=name, replace=True, precision="fp32").encoded

    load(store, invented_sentences(20))
    build(tiny_model(), "plain")
    build(saved(tmp_path, tiny_model(), Pooling(48, "max"), **PROMPT), "own")
    assert query.vector(store, "otter", space="own-layer3") == query.vector(
        store, "otter", space="plain-layer3"
    )
    before = query.vector(store, "otter", space="own-sentence")
    (tmp_path / "1_Pooling/config.json").write_text('{"pooling_mode": "cls"}')
    with pytest.raises(db.InputError, match="has changed"):
        distil.add_words(store, ["day"], "own-sentence")
    assert build(tmp_path, "own") == 24 and query.vector(store, "otter", space="own-sentence") != before


def test_a_module_that_cannot_be_followed_is_refused_only_where_it_matters(tiny_model, tmp_path):
    saved(tmp_path, tiny_model(), Pooling(48), Dense(48, 8))
    (tmp_path / "2_Dense/model.safetensors").unlink()
    with pytest.raises(db.ModelError, match="safetensors of 2_Dense"):
        encoder(str(tmp_path), "sentence")
    (tmp_path / "1_Pooling/config.json").unlink()
    with pytest.raises(db.ModelError, match="which says how it pools"):
        encoder(str(tmp_path), "sentence")
    (tmp_path / "modules.json").write_text('[{"type": "sentence_transformers.models.LSTM", "path": "1"}]')
    with pytest.raises(db.ModelError, match="a module LSTM"):
        encoder(str(tmp_path), "sentence")
    assert len(encode(encoder(str(tmp_path), "last"), TARGETS)) == len(TARGETS)


def test_a_cache_that_another_program_filled_gets_the_modules(tiny_model, tmp_path, monkeypatch):
    published = saved(tmp_path / "published", tiny_model(), Pooling(48, "cls"), Normalize())
    cached = tmp_path / "hub/models--ada--tiny"
    snapshot = Path(shutil.copytree(tiny_model(), cached / "snapshots" / ("0" * 40)))
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text(snapshot.name)

    def download(name, file, revision):
        (snapshot / file).parent.mkdir(exist_ok=True)
        shutil.copy(published / file, snapshot / file)

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    modules = find_model("ada/tiny").sentence_modules
    assert modules == find_model(str(published)).sentence_modules and modules.pooling == ("cls",)


def test_a_pooling_file_that_cannot_be_fetched_is_an_error_on_a_node_too(tiny_model, tmp_path, monkeypatch):
    def cache_of(machine):
        cached = tmp_path / machine / "models--ada--tiny"
        snapshot = Path(shutil.copytree(published, cached / "snapshots" / ("0" * 40)))
        (cached / "refs").mkdir()
        (cached / "refs/main").write_text(snapshot.name)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(cached.parent))
        return snapshot

    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    monkeypatch.setattr("wordstill.distil.encoder.hardware.limit_threads", lambda _: None)
    published = saved(tmp_path / "published", tiny_model(), Pooling(48, "cls"), Dense(48, 8))
    cache_of("main")
    files = find_model("ada/tiny")
    assert files.sentence_modules.pooling == ("cls",)
    sent = pickle.dumps(Setup(files, (parse_encoding("sentence", files.layers),), "cpu", "fp32"))
    shutil.rmtree(cache_of("lacking") / "1_Pooling")
    with pytest.raises(db.ModelError, match=r"Could not fetch 1_Pooling/config\.json"):
        run_on_node(pickle.loads(sent), TARGETS)
    cache_of("whole")
    assert run_on_node(pickle.loads(sent), TARGETS)[0].vectors[0].shape[1] == 8


def test_a_gated_model_says_how_to_log_in(monkeypatch):
    def refuse(*_, **__):
        raise GatedRepoError.__new__(GatedRepoError)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", refuse)
    with pytest.raises(db.ModelError, match=r"Accept its terms.*hf auth login"):
        find_model("ada/gated")
