import os
import secrets
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, check_output

import numpy as np
import psutil
import pytest

from support import column, dump, invented_sentences, load, page, start, wait_for
from wordstill import db, distil, ingest
from wordstill.db.spaces import find_space
from wordstill.db.vectors import read_vectors, unit
from wordstill.db.workers.cluster import _torch_has_gpu
from wordstill.distil.encoder.files import find_again, find_model

LOOPBACK = {
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "nowhere",  # Ray reports even that reporting is off.
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


TWO_NODES = """
import sys
from ray.cluster_utils import Cluster

cluster, node = Cluster(), {"num_cpus": 1, "num_gpus": 1, "object_store_memory": 10**8}
node["include_log_monitor"] = False
cluster.add_node(include_dashboard=False, no_monitor=True, **node)
cluster.add_node(**node)
print("ready at", cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
"""


@pytest.fixture(scope="module")
def cluster():
    """The address of two nodes, each with a core and a pretended GPU, and their parent process."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:  # Its sockets need a short path.
        # Without this file, Ray asks the metadata addresses of three clouds where it is.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        # Ray starts a dozen Python processes, whose imports are quicker with this.
        Path(home, "sitecustomize.py").write_text("import gc; gc.set_threshold(100_000)")
        path = os.pathsep.join(filter(None, [home, os.environ.get("PYTHONPATH")]))
        options = {
            "env": os.environ | LOOPBACK | {"HOME": home, "RAY_TMPDIR": home, "PYTHONPATH": path},
            "stdin": PIPE,
            "stdout": PIPE,
            "text": True,
        }
        with psutil.Popen([sys.executable, "-c", TWO_NODES], **options) as parent:
            address = next(line.split()[-1] for line in parent.stdout if line.startswith("ready at"))
            assert address.startswith("127.0.0.1:")
            yield address, parent
            parent.communicate()


def kill_a_busy_worker(parent):
    for process in parent.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "_on_node" in " ".join(process.cmdline()):
                process.kill()
                return True
    return False


def run_and_kill_a_worker(cluster, url, is_midway, *command):
    address, parent = cluster
    with start(*command, "--ray", address, db=url, env=LOOPBACK, real=False) as process:
        wait_for(lambda: process.poll() is not None or (is_midway() and kill_a_busy_worker(parent)), 300)
        was_running = process.poll() is None
        _, messages = process.communicate()
    assert process.returncode == 0 and was_running, messages
    assert "cluster has 2 cores" in messages


def test_ingest_gives_the_local_result_though_a_worker_dies(
    cluster, store, url, new_database, write, set_constant
):
    set_constant("wordstill.ingest.corpus.batching.BATCH_ITEMS", 250)
    pages = (page(f"P{n}", " ".join(invented_sentences(2, n)), id_=n + 1) for n in range(4000))
    path = write("dump.xml", dump(*pages))
    is_midway = lambda: column(store, "SELECT count(*) FROM wordstill.document")[0]  # noqa: E731
    run_and_kill_a_worker(cluster, url, is_midway, "ingest", "wikipedia", path)
    whole = "SELECT md5(string_agg(s::text, '' ORDER BY sentence_id)), count(*) FROM wordstill.sentences AS s"
    with db.open_store(new_database()) as local:
        ingest.ingest_wikipedia(local, path)
        expected = local.connection.execute(whole).fetchone()
    assert store.connection.execute(whole).fetchone() == expected and expected[1] == 8000


ENCODE_AND_JUDGE = """
[steps.tokens]
encoding = "mask"
strategy = "random"
n = 40

[steps.counts]
baseline = "counts"

[steps.result]
combine = ["tokens", "counts"]
method = "weigh"
judge = 1000
"""


def test_encoding_and_the_entailment_model_give_the_local_results(
    cluster, store, cli, new_database, write, tiny_model
):
    """One command does both, since the workers of each command must import torch anew."""

    def result(store):
        chosen = "SELECT word, rank, sentence, span_start FROM wordstill.selections WHERE space = %s"
        vectors = read_vectors(store.connection, find_space(store.connection, "main.tokens"))
        answers = column(store, "SELECT answer FROM wordstill.entailment ORDER BY question")
        return (
            sorted(store.connection.execute(chosen, ["main.tokens"])),
            unit(vectors.values),
            np.array(answers),
        )

    recipe = write("both.toml", ENCODE_AND_JUDGE)
    with db.open_store(new_database()) as local:
        for each in (store, local):
            load(each, invented_sentences(1000))
        distil.run_recipe(local, recipe, name="main", model=tiny_model(), precision="fp32")
        mentions, vectors, answers = result(local)
    options = ["--recipe", recipe, "--model", tiny_model(), "--precision", "fp32", "--device", "cpu"]
    cli("distil", "run", *options, "--name", "main", "--ray", cluster[0], env=LOOPBACK, real=False)
    their_mentions, their_vectors, their_answers = result(store)
    assert their_mentions == mentions and len(mentions) == 26 * 40
    assert np.einsum("ij,ij->i", their_vectors, vectors).min() >= 0.999
    assert their_answers == pytest.approx(answers, abs=1e-4) and len(answers) >= 6


def test_judging_alone_also_goes_to_the_cluster(store, cli):
    db.add_space(store, "toy", {"otter": [1, 0], "heron": [4, 3], "kettle": [0, 1]})
    options = ["--pairs", 3, "--ray", f"127.0.0.1:{free_port()}"]
    refused = cli("distil", "judge", *options, env=LOOPBACK, real=False, succeeds=False)
    assert "No Ray cluster answers" in refused.stderr


ON_GPUS = """
import logging, os, sys
from wordstill.db.workers import cluster as workers
from wordstill.db.workers.cluster import Cluster

for _ in range(2):
    cluster = Cluster(sys.argv[1])
    device = cluster.claim_gpus("cuda:1", is_usable=lambda: True)
    where = lambda: (os.getpid(), os.environ["CUDA_VISIBLE_DEVICES"])
    places = {place for _, place in cluster.map_in_order(where, [(n, ()) for n in range(20)])}
    print(device, *(card for _, card in places))
print(cluster.claim_gpus("auto", is_usable=lambda: False), cluster.gpu_workers)

class GiveUpTheGpus(logging.Handler):
    def emit(self, record):
        print(record.getMessage().partition(",")[0])
        list(cluster.map_in_order(print, []))

cluster.claim_gpus("auto", is_usable=lambda: True)
workers.SECONDS_BEFORE_NOTICE = 0.5
workers.log.addHandler(GiveUpTheGpus())
print(Cluster(sys.argv[1]).claim_gpus("cuda", is_usable=lambda: True))
"""


def test_each_gpu_keeps_one_process_until_the_step_ends_and_a_wait_for_one_is_announced(cluster):
    command = [sys.executable, "-c", ON_GPUS, cluster[0]]
    printed = check_output(command, env=os.environ | LOOPBACK, text=True).splitlines()
    assert printed == ["cuda 0 0", "cuda 0 0", "auto []", "Waiting for a GPU", "cuda"]


def test_apples_gpu_counts_as_usable(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    for is_there in (False, True):
        monkeypatch.setattr("torch.backends.mps.is_available", lambda is_there=is_there: is_there)
        assert _torch_has_gpu() == is_there


def test_a_node_must_have_the_same_model(tiny_model):
    files = find_model(tiny_model())
    assert find_again(files) == files
    with pytest.raises(db.ModelError, match="every node"):
        find_again(type(files)(files.name, files.folder, "another revision", files.layers))


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("127.0.0.1:{port}", "No Ray cluster answers"),
        ("head", "HOST:PORT"),
        ("ada:secret@head:1", "HOST:PORT"),
    ],
)
def test_a_wrong_address_fails_at_once(cli, store, write, address, message):
    given = ["text", write("a.txt", "Otters swim well."), "--ray", address.format(port=free_port())]
    messages = cli("ingest", *given, env=LOOPBACK, real=False, succeeds=False).stderr
    assert message in messages and "secret" not in messages
    assert ingest.list_corpora(store) == []
