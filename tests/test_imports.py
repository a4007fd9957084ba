import ast
import graphlib
import subprocess
import sys
import tomllib
from itertools import takewhile

import pytest

from support import ROOT, documents_with_topics, invented_sentences, load
from wordstill import db, distil, ingest
from wordstill.db import add_space
from wordstill.distil import build_thesaurus

ORDER = ["migrations", "db", "ingest", "distil", "query", "cli"]


def imported_folders(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("folder", ORDER[:-1])
def test_imports_point_one_way(folder):
    names = {name for path in (ROOT / folder).rglob("*.py") for name in imported_folders(path)}
    used = {name.split(".")[1] for name in names if name.startswith("wordstill.")}
    assert used and used <= set(ORDER[: ORDER.index(folder) + 1])


def folder_graph(imports):
    """Map each folder to the sibling folders that it, or anything inside it, imports from."""
    graph = {}
    for importer, imported in imports:
        depth = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(importer, imported, strict=False))))
        own, other = importer[: depth + 1], imported[: depth + 1]
        if all(len(parts) > depth and ROOT.joinpath(*parts).is_dir() for parts in (own, other)):
            graph.setdefault("/".join(own), set()).add("/".join(other))
    return graph


def test_no_two_folders_import_each_other():
    imports = [
        (path.relative_to(ROOT).parts, tuple(name.split(".")[1:]))
        for folder in ORDER
        for path in (ROOT / folder).rglob("*.py")
        for name in imported_folders(path)
        if name.startswith("wordstill.")
    ]
    graphlib.TopologicalSorter(folder_graph(imports)).prepare()  # A circle of any length raises CycleError.
    backwards = (("distil", "steps", "step.py"), ("distil", "planning", "plan"))
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(folder_graph([*imports, backwards])).prepare()


def test_look_ups_import_no_heavy_library(store, url, write, tmp_path):
    load(store, invented_sentences(30))
    for name in ("toy", "twin"):
        add_space(store, name, {"otter": [1, 0], "heron": [1, 1], "ferry": [0, 1], "anvil": [1, 2]})
        build_thesaurus(store, name)
    write("words.txt", "heron\n")
    script = f"""
import sys
from wordstill.query.cli import app
for command in ["thesaurus otter --why", "neighbours otter", "similarity otter heron", "mentions otter",
                "collocates otter", "terms", "spaces", "analogy otter heron ferry",
                "compare otter --space toy --space twin", "compare --space toy --space twin",
                "neighbours otter --among words.txt", "export toy.vec", "export synonyms.txt",
                "concordance otter", "contrast otter heron", "senses otter", "verdicts"]:
    app([*command.split(), "--db", {url!r}], standalone_mode=False)
print(sorted({{"torch", "transformers", "gensim", "alembic", "sqlalchemy", "spacy"}} & set(sys.modules)))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True, cwd=tmp_path
    )
    assert done.stdout.splitlines()[-1] == "[]"


def test_every_source_folder_is_packaged():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    files = [
        path
        for folder in ORDER
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".py", ".sql", ".toml", ".txt", ".html", ".js")
    ]
    assert {".".join(["wordstill", *path.parent.relative_to(ROOT).parts]) for path in files} == set(listed)


def test_without_gensim_only_its_own_features_are_refused(store, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    load(store, documents_with_topics())
    assert distil.baseline(store, "counts").built
    for feature in (
        lambda: distil.baseline(store, "skipgram"),
        lambda: ingest.ingest_topics(store),
        ingest.sample_dump,
    ):
        with pytest.raises(db.InputError, match=r"needs gensim.*Python 3.13"):
            feature()
