"""A new export format or evaluation task needs only its own code and one line in a table."""

import json
import subprocess
import sys

import pytest

from support import ROOT

GLOVE_WRITER = """
def write_glove(file, contents):
    for words, values in contents.vectors():
        for word, row in zip(words, _as_text(values, b" ")):
            file.write(contents.key(word).encode() + b" " + row + b"\\n")
"""
COVERAGE_TASK = """
from wordstill.query.evaluation.shared_words import SharedWords
from wordstill.query.evaluation.statistics import Group

def words(dataset):
    return set(dataset.path.read_text().split())

def score(store, spaces, datasets, settings):
    rows = []
    for dataset in datasets:
        listed = sorted(words(dataset))[: settings.limit]
        known = SharedWords(spaces, listed).count / len(listed)
        group = Group(dataset.name, "all", [space.name for space in spaces], len(listed), known)
        rows += [group.row(space.name, "known", known) for space in spaces]
    return rows
"""


def with_member(path, line):
    """Return the source of a table's module, with one more line at the end of the table."""
    return (ROOT / path).read_text().replace("\n    spec: Spec\n", f"    {line}\n\n    spec: Spec\n")


@pytest.fixture
def edited_query(url, tmp_path):
    """Run `query` with the modules in the folder `edited` taking the place of those in a subpackage."""

    def run(subpackage, *arguments):
        script = (
            f"import wordstill.query.{subpackage} as package; package.__path__.insert(0, 'edited'); "
            "import sys; sys.argv[0] = 'query'; from wordstill.cli import main; main()"
        )
        command = [sys.executable, "-c", script, *arguments, "--db", url]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    return run


def test_a_format_is_a_writer_and_one_line(add_counted, edited_query, write, tmp_path):
    add_counted("toy", {"sea otter": [1, 0], "elm": [0, 2]}, {"sea otter": 2, "elm": 1})
    line = 'GLOVE = "glove", Spec("vectors", "write_glove", [".glove"], word2vec_key)'
    write("edited/formats.py", with_member("query/exports/formats.py", line))
    write("edited/word_files.py", (ROOT / "query/exports/word_files.py").read_text() + GLOVE_WRITER)
    for name, *options in [["a.glove"], ["b", "--as", "glove"]]:
        assert "as glove" in edited_query("exports", "export", name, *options).stderr
        assert (tmp_path / name).read_text() == "sea_otter 1.0 0.0\nelm 0.0 2.0\n"


def test_a_task_is_a_module_and_one_line(dial, edited_query, write):
    table = (ROOT / "query/evaluation/tasks.py").read_text().removesuffix("}\n")
    write("edited/tasks.py", table + '    "coverage": Task(["limit"], file_per_dataset=True),\n}\n')
    write("edited/coverage.py", COVERAGE_TASK)
    write("lists/land.txt", "car bus van")
    write("lists/sea.txt", "boat ship yacht")
    command = ["evaluation", "evaluate", "coverage", "--data", "lists"]
    rows = json.loads(edited_query(*command, "--limit", "2", "--format", "json").stdout)
    assert {row["dataset"]: row["value"] for row in rows} == {"land": 50, "sea": 100}
    assert "not coverage" in edited_query(*command, "--half", "test").stderr
