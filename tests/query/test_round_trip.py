import numpy as np
import pytest

from wordstill import db, ingest, query

WORDS = ["elm", "Elm", "sea otter", "route 66", "café", "2", "=sum"]


@pytest.mark.parametrize("name", ["out.vec", "out.bin", "out.vec.gz", "out.bin.xz"])
def test_an_export_imported_again_gives_the_same_vectors(store, tmp_path, name):
    values = np.random.default_rng(0).normal(size=(len(WORDS), 9)) * np.logspace(-4, 4, 9)
    db.add_space(store, "first", dict(zip(WORDS, values, strict=True)))
    query.export(store, tmp_path / name, space="first")
    ingest.ingest_vectors(store, tmp_path / name, name="second")
    assert query.spaces(store, "second")[0]["words"] == len(WORDS)
    for word in WORDS:
        assert query.vector(store, word, space="second") == query.vector(store, word, space="first")


def test_an_imported_phrase_becomes_a_rule_that_a_search_can_match(store, write):
    ingest.ingest_vectors(store, write("in.vec", "sea_otter 1 0\nkalan 1 0.1\nelm 0 1\n"))
    assert query.synonyms(store) == {"kalan": ["sea otter"], "sea otter": ["kalan"]}
