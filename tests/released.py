"""Describe what a release promises, so that later code can be compared with it.

To pin a release, install it and run: python tests/released.py tests/release/COMMIT
"""

import dataclasses
import gzip
import inspect
import json
import os
import shutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import huggingface_hub.constants
import typer

from support import NOUNS, documents_with_topics, dump, invented_sentences, load, page, run
from wordstill import db, distil, ingest, query
from wordstill.query.explorer.app import create_app

PACKAGES = ["db", "ingest", "distil", "query"]
MODELS = [
    "sentence-transformers/all-mpnet-base-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "google-bert/bert-base-uncased",
    "helboukkouri/character-bert",
]
PLAIN_RUN = ["distil", "run", "--strategy", "pmi", "--top", "12", "--support", "20", "-n", "3"]
INPUTS = ["tokens", "counted"]
# Every method, as (function, arguments, options). Each depends only on those before it.
STEPS = [
    (distil.run, [distil.Recipe(words=NOUNS, n=2, encoding="last", strategy="random")], {"name": "tokens"}),
    (distil.run, [distil.Recipe(top=5, n=1, encoding="mask,iso,prompt:a {}")], {"name": "several"}),
    (distil.baseline, ["counts"], {"words": NOUNS, "dimensions": 6, "name": "counted"}),
    *((distil.baseline, [name], {"top": 5, "dimensions": 4}) for name in ("skipgram", "cbow", "fasttext")),
    *(
        (distil.refine, ["tokens", name], {})
        for name in ("paragram", "retrofit", "centre", "pca", "svd", "whiten")
    ),
    (distil.refine, ["tokens", "restrict"], {"words": NOUNS[:4]}),
    *(
        (distil.combine, [INPUTS, name], {})
        for name in ("concat", "average", "pca", "contrastive", "blend", "ground")
    ),
    *((distil.fuse, [INPUTS, name], {}) for name in ("combsum", "borda", "rrf")),
]
FILES = {
    "notes/ferry.txt": "The ferry leaves the harbour at dawn. It carries barley and lanterns.\n",
    "notes/birds/heron.md": "# Herons\n\nA heron waits in the *shallow* water for hours.\n",
    "notes/anvil.html": "<title>Anvils</title><p>The smith keeps an anvil beside the forge.</p>",
    "notes/log.jsonl": '{"id": "a", "text": "An otter crossed the meadow at night."}\n',
    "notes/stock.csv": "text\nThe orchard gave forty crates of pears.\nThe kettle needs a new lid.\n",
    "wiki.xml": dump(page("Glacier", "A '''glacier''' is a slow [[river]] of ice.")).decode(),
}


def commands():
    """Map each command to its flags with their defaults, and to its arguments by position."""
    found = {}
    for package in PACKAGES:
        program = typer.main.get_command(import_module(f"wordstill.{package}.cli").app)
        for name, command in program.commands.items():
            arguments = [one for one in command.params if one.param_type_name == "argument"]
            found[f"{package} {name}"] = {
                f"argument {place}": {"required": one.required, "many": one.nargs == -1}
                for place, one in enumerate(arguments, 1)
            } | {
                flag: {"default": repr(one.default), "repeatable": one.multiple, "takes": not one.is_flag}
                for one in command.params
                if one not in arguments
                for flag in one.opts + one.secondary_opts
            }
    return found


def signatures():
    """Map each public name to its parameters, or to its members if it is an enumeration."""
    found = {}
    for package in PACKAGES:
        module = import_module(f"wordstill.{package}")
        for name in module.__all__:
            value = getattr(module, name)
            if hasattr(value, "__members__"):
                found[f"{package}.{name}"] = {key: str(member) for key, member in value.__members__.items()}
            elif inspect.isfunction(value) or dataclasses.is_dataclass(value):
                found[f"{package}.{name}"] = {
                    one.name: {"kind": one.kind.name, "default": repr(one.default)}
                    | ({"position": place} if one.kind == one.POSITIONAL_OR_KEYWORD else {})
                    for place, one in enumerate(inspect.signature(value).parameters.values())
                }
            else:
                found[f"{package}.{name}"] = {}
    return found


def sql_names(store):
    """Map each view to its columns, and each function to its result."""
    found = store.connection.execute(
        """
        SELECT relname::text, jsonb_object_agg(attname, attnum || ' ' || format_type(atttypid, atttypmod))
        FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
        WHERE relnamespace = 'wordstill'::regnamespace AND relkind = 'v' GROUP BY relname
        UNION ALL
        SELECT proname || '(' || pg_get_function_arguments(oid) || ')', to_jsonb(pg_get_function_result(oid))
        FROM pg_proc WHERE pronamespace = 'wordstill'::regnamespace
        """
    )
    return dict(found.fetchall())


def routes():
    """Map each route to its parameters, and each shape of an answer to its fields."""
    specification = create_app().openapi()
    shapes = specification["components"]["schemas"]
    return {
        f"{verb} {path}": {one["name"]: one["required"] for one in route.get("parameters", [])}
        for path, verbs in specification["paths"].items()
        for verb, route in verbs.items()
    } | {name: dict.fromkeys(shape.get("properties", {}), "field") for name, shape in shapes.items()}


def install_models(archive, cache):
    """Fill a Hugging Face cache with one tiny model, under the name of each that the named recipes use."""
    for name in MODELS:
        folder = cache / f"models--{name.replace('/', '--')}"
        shutil.unpack_archive(archive, folder / "snapshots" / ("0" * 40))
        (folder / "refs").mkdir()
        (folder / "refs/main").write_text("0" * 40)


def load_corpus(store):
    load(store, {f"D{n}": invented_sentences(10, n) for n in range(6)} | documents_with_topics(12))


def ingest_files(store, folder, files=FILES):
    """Write files of each kind, ingest them, and return the reports."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return [
        ingest.ingest_text(store, folder / "notes", language="en", sync=True),
        ingest.ingest_wikipedia(store, folder / "wiki.xml"),
    ]


def stored_recipes(store, folder, name):
    """Run a named recipe on a toy corpus, and return the stored recipe of each space that it builds."""
    load_corpus(store)
    ingest.ingest_topics(store, topics=2, passes=1)
    (folder / "glossary.tsv").write_text("otter\tA swimming animal.\n")
    ingest.ingest_definitions(store, folder / "glossary.tsv", language="en")
    (folder / "generics.tsv").write_text("otter\tOtters swim.\t0.9\n")
    ingest.ingest_generics(store, folder / "generics.tsv", language="en")
    db.add_space(store, "fasttext", {"otter": [1, 0], "heron": [1, 1], "other": [0, 1]})
    report = distil.run_recipe(store, name, words=NOUNS[:4])
    return {space: query.spaces(store, space)[0]["recipe"] for space in report.spaces}


def answers(store):
    """Ask every space some questions."""
    found = {
        row["space"]: {
            "row": {key: value for key, value in row.items() if key != "published_at"},
            "toml": query.recipe(store, row["space"]),
            "entry": query.thesaurus(store, query.complete(store, "", space=row["space"])[0], 3, **options),
        }
        for row in query.spaces(store)
        for options in [{"space": row["space"], "why": True}]
    }
    return found | {"mentions": query.mentions(store, "otter"), "vector": query.vector(store, "stood")}


def record_verdicts(store):
    """Give the default space a verdict of each kind."""
    first, second, third, fourth = query.complete(store, "")[:4]
    verdicts = [
        {"word": first, "neighbour": "river dog", "verdict": "accept"},
        {"word": second, "neighbour": third, "verdict": "accept", "relation": "broader"},
        {"word": first, "neighbour": second, "verdict": "reject"},
        {"word": fourth, "neighbour": None, "verdict": "reject"},
    ]
    query.record_verdicts(store, verdicts)


def judged_answers(store):
    """Ask the default space what follows from its judged entries and its verdicts."""
    words = query.complete(store, "")
    found = {
        "verdicts": [row | {"decided_at": row["decided_at"].timestamp()} for row in query.verdicts(store)],
        "entries": {word: query.thesaurus(store, word) for word in words},
        "expansions": query.expansions(store, " ".join(words)),
        "synonyms": query.synonyms(store),
        "lines": query.concordance(store, "ferry", corpus="notes"),
    }
    return json.loads(json.dumps(found))


def losses(promised, found, path=""):
    """List what `found` lacks or has changed. It may have more."""
    if isinstance(promised, dict) and isinstance(found, dict):
        return [
            loss
            for key, part in promised.items()
            for loss in (losses(part, found[key], f"{path}/{key}") if key in found else [f"{path}/{key}"])
        ]
    if isinstance(promised, list) and isinstance(found, list) and len(promised) == len(found):
        return losses(dict(enumerate(promised)), dict(enumerate(found)), path)
    if path.endswith("/default") and promised == repr(inspect.Parameter.empty):  # It may become optional.
        return []
    if promised is None and path.endswith("sentence"):  # --why may give a sentence where it had none.
        return []
    return [] if promised == found else [f"{path}: {found!r}, was {promised!r}"]


def _save_tiny_model(folder, archive):
    import tiny_models

    tiny_models.save(folder, num_hidden_layers=5, hidden_size=16, intermediate_size=16)
    (folder / "modules.json").write_text("[]")
    shutil.make_archive(archive.with_suffix(""), "zip", folder)
    judge = tiny_models.save(folder.with_name("entailment"), "deberta-v2", **tiny_models.ENTAILMENT)
    os.environ["WORDSTILL_ENTAILMENT_MODEL"] = judge


def record(target, scratch):
    target.mkdir(parents=True, exist_ok=True)
    _save_tiny_model(scratch / "model", target / "model.zip")
    install_models(target / "model.zip", scratch / "hub")
    huggingface_hub.constants.HF_HUB_CACHE = str(scratch / "hub")
    snapshot = {"commands": commands(), "signatures": signatures(), "routes": routes(), "recipes": {}}
    with db.open_store(scratch / "store") as store:
        snapshot["sql"] = sql_names(store)
        db.backup(scratch / "store", scratch / "empty.backup")
        for name in [row["recipe"] for row in distil.list_recipes()]:
            snapshot["recipes"][name] = stored_recipes(store, scratch, name)
            db.restore(scratch / "store", scratch / "empty.backup", replace=True)
        ingest_files(store, scratch, FILES | {"notes/ferry.txt": "A first draft spoke of a hovercraft."})
        ingest_files(store, scratch)
        load_corpus(store)
        for function, arguments, options in STEPS:
            function(store, *arguments, **options)
        run(*PLAIN_RUN, db=scratch / "store", env={"HF_HUB_CACHE": str(scratch / "hub")})
        record_verdicts(store)
        snapshot["answers"], snapshot["judged"] = answers(store), judged_answers(store)
    db.backup(scratch / "store", target / "store.backup")
    db.stop(scratch / "store")
    (target / "snapshot.json.gz").write_bytes(gzip.compress(json.dumps(snapshot).encode(), mtime=0))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        record(Path(sys.argv[1]), Path(temporary))
