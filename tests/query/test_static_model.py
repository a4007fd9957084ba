"""The model2vec export, loaded by the real libraries."""

import io
import unicodedata
import zipfile

import numpy as np
import pytest
from fastapi.testclient import TestClient
from model2vec import StaticModel
from templates import template

from support import load
from wordstill import db, distil, query
from wordstill.db.vectors import unit
from wordstill.query.explorer.app import create_app
from wordstill.query.exports import static_model

FILES = {"model.safetensors", "tokenizer.json", "config.json", "modules.json"}


@pytest.fixture
def add(store):
    """Add a space in which each word has an axis of its own."""

    def add(words, language="en", name="toy"):
        db.add_space(store, name, dict(zip(words, np.eye(len(words)), strict=True)))
        store.connection.execute("UPDATE wordstill.space SET language = %s", [language])

    return add


def exported(store, folder, **options):
    assert query.export(store, folder, form="model2vec", **options).files == [folder]
    return StaticModel.from_pretrained(folder)


def read_all(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


ENGLISH = {
    "Sea  OTTER!": ["Sea_Otter"],
    "sea, otter; undersea otter; sea otters": ["sea", "otter"],
    "otter-like otter.js o'otter otter_x": [],
    "\ufeffthe Ot\xadter’s Paris™": ["otter", "Paris"],
    "Apple": ["apple"],
    "C++ on .NET, café": ["c++", ".net", "café"],
    "The end. Net, cafe": ["net", "café"],
    "": [],
    "[UNK] , ?": [],
}
TEXTS = {
    "en": ENGLISH,
    "fr": {
        "L’ÉCOLE d'aujourd'hui": ["école", "aujourd'hui"],
        unicodedata.normalize("NFD", "qu'une côte"): ["côte"],
        "cote, préécole": ["cote"],
    },
    "tr": {"IŞIK İzmir'de": ["ışık", "izmir"]},
    "el": {"ΔΡΌΜΟΣ": ["δρόμος"]},
    "ar": {"كِتَـاب": ["كتاب"]},
    "ja": {"私は東京大学でＳＱＬを学ぶ。": ["東京大学", "sql"], "東京 の 大学": ["東京", "大学"]},
}


@pytest.mark.parametrize("language", TEXTS)
def test_a_text_finds_its_terms_and_nothing_else(store, add, tmp_path, language):
    words = list(dict.fromkeys(["Apple", ",", *(word for own in TEXTS[language].values() for word in own)]))
    add(words, language)
    model = exported(store, tmp_path / "model")
    for text, terms in TEXTS[language].items():
        assert {words[axis] for axis in np.flatnonzero(model.encode(text))} == set(terms), text


@template
def distilled(store):
    things = ["hash index", "hash indexes", "table", "tables", "hash", "index", "row", "rows"]
    places = ["disk", "page", "file", "server", "cache"]
    lines = [f"We keep the {one} in the {place}." for one in things for place in places]
    load(store, {"Main": lines + [f"The table has {n} rows." for n in range(40)]})
    settings = {"lemmas": True, "include": ["hash index"], "min_count": 2, "dimensions": 8}
    distil.baseline(store, "counts", name="manual", **settings)


def test_both_libraries_agree_with_embed(distilled, reader, tmp_path):
    from sentence_transformers import SentenceTransformer

    model = exported(reader, tmp_path / "model")
    texts = ["Tables on a DISK, with zebras!", "rows of the cache", "nothing known", "zebra " * 2000 + "page"]
    expected = unit(np.vstack([query.embed(reader, texts), query.vector(reader, "hash index")]))
    for loaded in (model, SentenceTransformer(str(tmp_path / "model"), device="cpu")):
        assert loaded.encode([*texts, "Hash Indexes"]) == pytest.approx(expected, abs=2e-3)
    bare = exported(reader, tmp_path / "model", inflections=False)
    assert bare.encode("Table").any() and not bare.encode("tables").any()


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_an_earlier_export_is_replaced_whole(store, add, tmp_path, monkeypatch, platform):
    monkeypatch.setattr(static_model, "sys", type("System", (), {"platform": platform}))
    add(["elm", "ash"], name="trees")
    add(["cod", "eel", "ray"], name="fish")
    (folder := tmp_path / "model").mkdir(0o700)
    exported(store, folder, space="trees")
    before, replacing = read_all(folder), static_model.replacing

    def stop_at_the_last(path):
        assert read_all(folder) == before  # As a kill would leave it.
        if path.name == "modules.json":
            raise KeyboardInterrupt
        return replacing(path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(static_model, "replacing", stop_at_the_last)
        exported(store, folder, space="fish")
    assert read_all(folder) == before
    assert exported(store, folder, space="fish").dim == 3
    assert list(tmp_path.iterdir()) == [folder] and folder.stat().st_mode & 0o777 == 0o700


def test_other_files_are_never_replaced(store, add, write, tmp_path, monkeypatch):
    add(["elm", "ash"])
    exported(store, tmp_path / "added")
    mine = [write(name, "{}") for name in ("added/notes.txt", "foreign/config.json", "file")]
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    for name, message in [
        *((name, "files of yours") for name in ("added", "foreign", "file")),
        ("here", "a folder of its own"),
        ("missing/model", "Cannot write"),
    ]:
        with pytest.raises(db.InputError, match=message):
            exported(store, tmp_path / name)
    assert [path.read_text() for path in mine] == ["{}"] * 3


def test_the_explorer_gives_the_folder_as_a_zip(add, url):
    add(["elm", "ash"])
    with TestClient(create_app(url, None)) as client:
        content = client.get("/api/export", params={"format": "model2vec"}).content
    assert {f"model2vec/{name}" for name in FILES} <= set(zipfile.ZipFile(io.BytesIO(content)).namelist())
