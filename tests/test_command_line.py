"""The executables: how they start and stop, and how much they say."""

import re
import signal
import subprocess
import sys
from importlib import import_module
from importlib.metadata import version

import pytest
import typer

from support import NOUNS, invented_sentences, load
from wordstill import db, distil

# Each stands in for a library. The user presses Ctrl-C while it is imported, or while Python shuts down.
INTERRUPTED_LIBRARIES = [
    "signal.raise_signal(signal.SIGINT)",
    "try: signal.raise_signal(signal.SIGINT)\nexcept KeyboardInterrupt: raise ImportError('half loaded')",
    "import atexit; atexit.register(signal.raise_signal, signal.SIGINT); raise SystemExit(0)",
    "import atexit; atexit.register(signal.raise_signal, signal.SIGINT); signal.raise_signal(signal.SIGINT)",
]


def test_one_executable_runs_all_four_programs(store, cli):
    load(store, invented_sentences(60))
    assert cli("wordstill", "--version").stdout == f"wordstill {version('wordstill')}\n"
    assert (
        "distil" in cli("wordstill").stdout
        and "Usage: wordstill query" in cli("wordstill", "query", "-h").stdout
    )
    assert "one of the programs" in cli("wordstill", "thesaurus", succeeds=False).stderr
    built = cli("wordstill", "distil", "baseline", "--method", "counts")
    assert built.stderr.splitlines()[-1].startswith("Next: wordstill query thesaurus")
    assert (
        cli("wordstill", "query", "thesaurus", "otter").stdout
        == cli("query", "thesaurus", "otter").stdout
        != ""
    )


@pytest.mark.parametrize("program", ["db", "ingest", "distil", "query"])
def test_every_option_that_cannot_repeat_is_refused_when_given_twice(program):
    commands = typer.main.get_command(import_module(f"wordstill.{program}.cli").app).commands
    options = [
        (command, one) for command in commands.values() for one in command.params if one.opts[0][0] == "-"
    ]
    assert len(options) > len(commands)
    for command, one in options:
        value = [] if one.is_flag else ["1"]
        twice = [one.opts[0], *value, (one.secondary_opts or one.opts)[-1], *value]
        if one.multiple:
            assert len(command.make_context("", twice, resilient_parsing=True).params[one.name]) == 2
        else:
            with pytest.raises(db.InputError, match=f"{one.opts[0]}.* is given twice"):
                command.make_context("", twice)


def test_a_second_space_is_not_taken_in_place_of_the_first(store, cli):
    for name in ("birds", "boats"):
        db.add_space(store, name, {"skiff": [1, 0], "tern": [1, 1]})
    asked = cli("query", "similarity", "tern", "tern", "--space", "birds", "--space=boats", succeeds=False)
    assert (asked.stdout, asked.stderr) == ("", "Error: --space is given twice. Give it once.\n")


@pytest.mark.parametrize("interruption", INTERRUPTED_LIBRARIES)
def test_ctrl_c_at_start_up_or_shutdown_gives_one_line(write, tmp_path, interruption):
    write("typer.py", f"import signal\n{interruption}\n")
    script = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "sys.argv = ['distil', 'run']; from wordstill.cli import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 128 + signal.SIGINT and re.fullmatch(r"Stopped\. [^\n]*\n", done.stderr)


def test_a_run_says_what_it_will_do_and_keeps_recipes_for_verbose(store, cli, tiny_model):
    load(store, invented_sentences(60))
    command = ["distil", "run", "--recipe", "default", "--model", tiny_model(num_hidden_layers=5)]
    lines = cli(*command).stderr.splitlines()
    assert lines[0] == "Building toy-default from the corpus toy, in 6 steps:"
    assert lines[1].startswith("  toy-default.context: Encode 10 mentions of each frequent word")
    assert lines[-1].startswith("Next: query thesaurus") and len(lines) <= 14
    assert not any("=" in line for line in lines)
    assert re.search(r"Recipe of toy-default.context: .*pmi_floor=5", cli(*command, "--verbose").stderr)


def test_the_help_of_a_run_has_groups_with_the_everyday_options_first(cli):
    groups = re.split(r"\n\n(?=\w[\w ]*:\n)", cli("distil", "run", "--help").stdout)[1:]
    flags = [re.findall(r"^  (-[\w-]+)", group, re.MULTILINE) for group in groups]
    assert len(flags) == 5 and max(map(len, flags)) <= 12
    assert {"--name", "--corpus", "--top", "--words", "--replace"} <= set(flags[0])


@pytest.mark.parametrize("look_up", ["mentions", "collocates"])
def test_a_look_up_names_its_corpus_if_the_default_space_has_another(store, cli, look_up):
    load(store, invented_sentences(60), corpus="site")
    distil.baseline(store, "counts", words=NOUNS)
    assert "corpus" not in cli("query", look_up, "otter").stderr
    load(store, invented_sentences(60, seed=1), corpus="later")
    assert re.search("looks in later.*--corpus site", cli("query", look_up, "otter").stderr)
    assert "corpus" not in cli("query", look_up, "otter", "--corpus", "later").stderr
