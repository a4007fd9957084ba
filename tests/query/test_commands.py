import json
import shlex

import pytest
from templates import template

from support import NOUNS, column, invented_sentences, load
from wordstill import distil, query


@template
def space(store, tiny_model):
    load(store, invented_sentences(100))
    return distil.run(store, distil.Recipe(model=tiny_model(), words=NOUNS[:6], n=3, pad=False)).space


def test_rows_have_their_documented_columns(cli, space, store):
    def first_row(*command):
        return json.loads(cli(*command, "--format", "json").stdout)[0]

    assert list(first_row("query", "neighbours", "otter")) == ["rank", "neighbour", "score"]
    entry = first_row("query", "thesaurus", "Otter")
    assert [entry["frequency"]] == column(
        store, "SELECT frequency FROM wordstill.words WHERE word = %s", entry["neighbour"]
    )
    assert first_row("query", "similarity", "otter", entry["neighbour"])["score"] == pytest.approx(
        entry["score"], abs=1e-5
    )
    for command in [("distil", "select"), ("query", "mentions")]:
        row = first_row(*command, "otter")
        assert (row["sentence"][row["start"] : row["end"]], row["source"]) == ("otter", "Only")
    assert first_row("query", "spaces")["recipe"]["n"] == 3
    assert cli("query", "collocates", "otter", "--format", "csv").stdout.startswith(
        "rank,collocate,pmi,shared\n"
    )


def test_why_shows_the_closest_pair_of_sentences(store, space):
    (row,) = query.thesaurus(store, "otter", 1, why=True)
    pairs = store.connection.execute(
        "SELECT a.embedding <=> b.embedding, a.sentence, b.sentence FROM wordstill.token_vectors AS a, "
        "wordstill.token_vectors AS b WHERE a.word = 'otter' AND b.word = %s AND a.sentence <> b.sentence",
        [row["neighbour"]],
    )
    assert min(pairs)[1:] == (row["sentence"], row["neighbour_sentence"])


def test_an_unknown_word_gets_near_spellings(cli, space):
    failed = cli("query", "thesaurus", "ottre", succeeds=False)
    assert "Near spellings: otter" in failed.stderr and failed.stdout == ""


def test_a_word_outside_the_space_gets_a_command_that_works(cli, space, store):
    advice = cli("query", "thesaurus", "glacier", succeeds=False).stderr.splitlines()[-1]
    assert "3 to encode" in cli(*shlex.split(advice), "--verbose").stderr
    assert len(query.thesaurus(store, "glacier")) == 6


def test_an_empty_store_says_what_to_do(cli):
    assert "ingest text" in cli("query", "thesaurus", "music", succeeds=False).stderr
    assert "ingest wikipedia" in cli("distil", "run", succeeds=False).stderr
    assert cli("query", "spaces", "--format", "json").stdout == "[]\n"


def test_the_main_job_on_real_text_with_the_real_model(cli, store, write, monkeypatch):
    monkeypatch.delenv("WORDSTILL_ENTAILMENT_MODEL")
    loaded = cli("ingest", "wikipedia").stderr
    assert "sample" in loaded and "real edition" in loaded and "Next: distil run" in loaded
    words = write("words.txt", "music\nsong\nwar\nbattle\nriver\nlake\nacid\nelection\n")
    few_support_words = ["--support", "30"]  # The default number would take many times as long.
    built = cli("distil", "run", "--strategy", "pmi", "--words", words, *few_support_words)
    assert "Next: query thesaurus" in built.stderr
    assert cli("query", "thesaurus", "music").stdout.splitlines()[1].split()[:2] == ["1", "song"]
    nearest = "SELECT neighbour FROM unnest(ARRAY['war', 'river']) AS word, wordstill.neighbours(word, 1)"
    assert column(store, nearest) == ["battle", "lake"]
