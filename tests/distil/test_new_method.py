"""A method is one class in one file, and one line registers it."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from templates import template

from support import NOUNS, ROOT, invented_sentences, load
from wordstill import db, distil, query
from wordstill.distil.steps import registry
from wordstill.distil.thesaurus.entries import new_thesaurus

EXAMPLE = Path(__file__).with_name("example_method.py")
Fade = runpy.run_path(EXAMPLE)["Fade"]
BEAVERS = [f"A busy beaver built dam number {n} across the cold stream." for n in range(40)]


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setattr(registry, "METHODS", [*registry.METHODS, Fade])


@template(autouse=True)
def inputs(store):
    load(store, invented_sentences(60))
    for name in "ab":
        distil.baseline(store, "counts", name=name, words=NOUNS, dimensions=3, seed=ord(name))


def lengths(store, word, space):
    return (
        np.linalg.norm(np.reshape(query.vector(store, word, space=space), (2, 3)), axis=1).round(2).tolist()
    )


def test_contributing_shows_this_very_class():
    source = EXAMPLE.read_text()
    assert source[source.index("class Fade") :] in (ROOT / "CONTRIBUTING.md").read_text()


def test_it_works_from_the_command_line(store, url):
    script = (
        f"import runpy; Fade = runpy.run_path({str(EXAMPLE)!r})['Fade']\n"
        "from wordstill.distil.steps import registry\n"
        "registry.METHODS.append(Fade)\n"
        "import sys; sys.argv[0] = 'distil'; from wordstill.cli import main; main()"
    )

    def combine(*arguments):
        command = [sys.executable, "-c", script, "combine", "a", "b", "--db", url, *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        return " ".join((done.stdout + done.stderr).split())

    assert all(
        part in combine("--help") for part in ["--decay", "For fade (default: 0.5)", "fade: Join each word's"]
    )
    assert "--decay must be a number from 0 to 1" in combine("--method", "fade", "--decay", "2")
    assert "Built the space a+b-fade" in combine("--method", "fade", "--decay", "0.25")
    assert lengths(store, "otter", "a+b-fade") == [1, 0.25]


def test_it_works_from_toml_and_prints_as_toml(store, write):
    distil.run_recipe(store, write("mine.toml", 'combine = ["a", "b"]\nmethod = "fade"\ndecay = 0.75'))
    assert lengths(store, "otter", "mine") == [1, 0.75]
    assert "decay = 0.75" in (printed := query.recipe(store, "mine"))
    assert not distil.run_recipe(store, write("printed.toml", printed)).built


def test_it_works_from_python_and_takes_new_words_and_updates(store):
    distil.combine(store, ["a", "b"], "fade", decay=0.25, name="faded")
    stored = query.spaces(store, "faded")[0]["recipe"]
    assert stored.items() > {"step": "combine", "method": "fade", "decay": 0.25}.items()
    with pytest.raises(db.InputError, match=r"concat has no setting --decay\. That is for fade"):
        distil.combine(store, ["a", "b"], "concat", decay=0.25)
    load(store, {"News": BEAVERS})
    assert distil.add_words(store, ["beaver"], "faded") == ["beaver"]
    assert lengths(store, "beaver", "faded") == [1, 0.25]
    assert distil.update(store, "faded").built
    assert lengths(store, "beaver", "faded") == [1, 0.25]


def test_a_step_can_write_its_own_thesaurus_beside_its_vectors(store):
    class Opinionated(Fade):
        method = "opinionated"

        def fill(self, run, draft):
            super().fill(run, draft)
            with new_thesaurus(run.connection, draft.id, depth=1) as thesaurus_id:
                entry = "INSERT INTO wordstill.thesaurus_entry VALUES (%s, 'otter', '{anvil}', '{7}')"
                run.connection.execute(entry, [thesaurus_id])

    registry.METHODS.append(Opinionated)
    distil.combine(store, ["a", "b"], "opinionated", name="mine")
    load(store, {"News": BEAVERS})
    for _ in ("built", "updated"):
        assert query.neighbours(store, "otter", 1, space="mine") == [
            {"rank": 1, "neighbour": "anvil", "score": 7}
        ]
        assert lengths(store, "otter", "mine") == [1, 0.5]
        distil.update(store, "mine")
