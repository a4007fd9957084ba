import dataclasses
import re
import shlex
from importlib import import_module

import pytest
import typer

from support import ROOT, blocks, column, invented_sentences, load
from wordstill import distil

PAGES = {path: path.read_text() for path in sorted((ROOT / "docs").rglob("*.md"))}
MANUAL = "\n".join(PAGES.values())


@pytest.mark.parametrize("program", ["db", "ingest", "distil", "query"])
def test_each_command_is_documented_with_exactly_its_own_options(program):
    commands = typer.main.get_command(import_module(f"wordstill.{program}.cli").app).commands
    documented = {}
    for name, row in re.findall(
        rf"^\| `{program} ([\w-]+)(.*)", PAGES[ROOT / "docs/reference/commands.md"], re.MULTILINE
    ):
        documented.setdefault(name, {"--db"}).update(re.findall(r"[` ](--?[a-z][\w-]*)", row))
    documented.get("check", set()).discard("--db")  # It needs no store.
    assert documented.keys() == commands.keys()
    for name, command in commands.items():
        spellings = [
            one.opts + one.secondary_opts for one in command.params if one.param_type_name == "option"
        ]
        assert [flags for flags in spellings if documented[name].isdisjoint(flags)] == [], name
        assert documented[name] <= {flag for flags in spellings for flag in flags}, name


@pytest.mark.parametrize("package", ["db", "ingest", "distil", "query"])
def test_every_public_name_is_documented(package):
    names = import_module(f"wordstill.{package}").__all__
    assert names and [name for name in names if not re.search(rf"[`.]{name}\b", MANUAL)] == []


def test_the_reports_have_the_documented_fields():
    documented = re.findall(
        r"^\| `(\w+)\.(\w+)` \| .* \| `([\w, ]+)`", PAGES[ROOT / "docs/reference/python.md"], re.M
    )
    assert len(documented) == 13
    for package, name, listed in documented:
        report = getattr(import_module(f"wordstill.{package}"), name)
        assert ", ".join(field.name for field in dataclasses.fields(report)) == listed


def test_links_lead_somewhere():
    pages = PAGES | {path: path.read_text() for path in ROOT.glob("*.md")}
    links = [(page, link) for page, text in pages.items() for link in re.findall(r"]\((?!http)(.+?)\)", text)]
    assert links
    for page, link in links:
        file, _, anchor = link.partition("#")
        target = (page.parent / file).resolve() if file else page
        assert target.exists(), (page, link)
        headings = re.findall(r"^#+ (.*)", pages.get(target, "").lower(), re.M)
        assert anchor in ["", *(re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings)], link


@pytest.mark.parametrize("page", ["CONTRIBUTING.md", "docs/background/architecture.md"])
def test_the_files_that_a_contributor_is_sent_to_exist(page):
    paths = re.findall(
        r"`((?:db|ingest|distil|query|cli|migrations|tests)/[\w./]*)`", (ROOT / page).read_text()
    )
    assert (
        len(paths) > 10
        and [path for path in paths if "NAME" not in path and not (ROOT / path).exists()] == []
    )


def test_the_views_have_the_documented_columns(store):
    documented = dict(
        re.findall(r"^\| `(\w+)` \| `(.*)` \|$", (ROOT / "docs/reference/sql.md").read_text(), re.MULTILINE)
    )
    views = column(store, "SELECT viewname FROM pg_views WHERE schemaname = 'wordstill'")
    found = {view: store.connection.execute(f"TABLE wordstill.{view}").description for view in views}
    assert documented == {view: ", ".join(field.name for field in fields) for view, fields in found.items()}


def test_the_sql_examples_give_rows_and_use_the_index(store, tiny_model):
    words = ["music", "war", "river", *(f"w{number}" for number in range(1500))]
    lines = [
        f"We like {word} a lot on day {day}." for word in words for day in range(6 if word == "music" else 1)
    ]
    load(store, lines + invented_sentences(5), "sample")
    distil.run(store, distil.Recipe(model=tiny_model(), words=words, n=1))
    results = [store.connection.execute(example).fetchall() for example in blocks("reference/sql.md", "sql")]
    assert all(results)
    assert "embedding_idx" in str(results)


def test_the_walk_through_of_a_strategy_runs_as_written(store, cli, write, tmp_path, tiny_hub):
    defining = ["Music is an art of sound in time.", "In the old days music was played at home by all."]
    load(store, [*defining, "They all like music a lot these days.", *invented_sentences(20)])
    write("defining.sql", blocks("reference/strategies.md", "sql")[0])
    shown, _ = (
        cli(*shlex.split(line), cwd=tmp_path)
        for line in blocks("reference/strategies.md", "sh")[0].splitlines()
    )
    assert [line[line.index("Music") :] for line in shown.stdout.splitlines()[1:]] == defining[:1]
    chosen = (
        "SELECT sentence FROM wordstill.selections "
        "WHERE space = 'toy-defining+pmi' AND word = 'music' AND strategy = 'defining'"
    )
    assert column(store, chosen) == defining[1:]


def test_the_example_recipes_run(store, write, tiny_model):
    load(store, invented_sentences(30))
    for number, (example, spaces) in enumerate(
        zip(blocks("reference/recipes.md", "toml"), [4, 12], strict=True)
    ):
        report = distil.run_recipe(store, write(f"example{number}.toml", example), model=tiny_model())
        assert len(report.spaces) == spaces


def test_every_named_recipe_is_documented():
    assert [row["recipe"] for row in distil.list_recipes() if f"| `{row['recipe']}` |" not in MANUAL] == []
