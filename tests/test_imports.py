import ast
import graphlib
import re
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
STARTS_AS_SQL = re.compile(
    r"""f?['"]+(\\n|[\s(])*(SELECT|WITH|INSERT|UPDATE|DELETE|MERGE|CREATE|ALTER|DROP|GRANT|DO|FROM|--) """
)
ONLY_QUOTES = re.compile(r'''^\s*"""\W*$|(^|[\s(])f?"""$''')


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


def file_graph(root, folders):
    """Map each file to the files that it imports, wherever in it the import stands."""
    files = {
        ".".join(["wordstill", *path.relative_to(root).with_suffix("").parts]).removesuffix(".__init__"): path
        for folder in folders
        for path in (root / folder).rglob("*.py")
    }
    # A package's stub says which file a public name comes from.
    exported = {
        f"{package}.{alias.name}": f"{package}.{node.module or alias.name}"
        for package, path in files.items()
        if path.with_suffix(".pyi").exists()
        for node in ast.parse(path.with_suffix(".pyi").read_text()).body
        for alias in node.names
    }
    return {
        importer: {
            name if name in files else exported.get(name, name.rpartition(".")[0])
            for name in imported_folders(path)
        }
        - {importer}
        for importer, path in files.items()
    }


def test_no_file_imports_another_in_a_cycle():
    graph = file_graph(ROOT, ORDER)
    assert "wordstill.distil.encoder.batches" in graph["wordstill.distil.encoder.setup"]  # In a function.
    graphlib.TopologicalSorter(graph).prepare()


@pytest.mark.parametrize("hiding", ["def late():", "if TYPE_CHECKING:"])
def test_a_hidden_cycle_is_found(tmp_path, write, hiding):
    write("db/hen.py", "from wordstill.db.egg import Egg")
    write("db/egg.py", f"{hiding}\n    from wordstill.db import hen")
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(file_graph(tmp_path, ["db"])).prepare()


def long_sql(source):
    """Return the first line number of each string that holds SQL and takes five lines or more."""
    found, lines = set(), source.splitlines()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant | ast.JoinedStr) and STARTS_AS_SQL.match(ast.unparse(node)):
            filled = [line for line in lines[node.lineno - 1 : node.end_lineno] if line.strip()]
            if len([line for line in filled if not ONLY_QUOTES.search(line)]) >= 5:
                found.add(node.lineno)
    return sorted(found)


def test_long_sql_lives_in_files():
    paths = [path for folder in ORDER[1:] for path in (ROOT / folder).rglob("*.py")]
    assert [f"{path.relative_to(ROOT)}:{line}" for path in paths for line in long_sql(path.read_text())] == []


@pytest.mark.parametrize(("columns", "expected"), [(3, []), (4, [1])])
def test_long_sql_is_found_however_it_is_quoted(columns, expected):
    lines = ["SELECT 0", *(f", {{column}}{number}" for number in range(columns))]
    for prefix in ("", "f"):
        assert long_sql(f'query = {prefix}"""\n' + "\n".join(lines) + '\n"""') == expected
        assert long_sql("run(" + "\n".join(f'{prefix}"{line}"' for line in lines) + ")") == expected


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
                "export toy --as model2vec", "concordance otter", "contrast otter heron", "senses otter",
                "verdicts"]:
    app([*command.split(), "--db", {url!r}], standalone_mode=False)
heavy = {{"torch", "transformers", "gensim", "alembic", "sqlalchemy", "spacy", "model2vec"}}
print(sorted(heavy & set(sys.modules)))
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
