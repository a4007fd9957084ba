"""Time a first run of 2,000 words on the sample, and set all that is not the encoder beside stock encoding.

Run: python benchmarks/first_run.py
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from setting import machine, print_table, scratch_store

from wordstill.distil.encoder.defaults import ENGLISH_MODEL

WORDS = 2000
SENTENCES_TIMED = 3000


def seconds(*command: object) -> float:
    began = time.perf_counter()
    subprocess.run([str(part) for part in command], check=True, stdout=subprocess.PIPE)
    return time.perf_counter() - began


def run_with_stopwatch(folder: str) -> None:
    """The real command, in a process of its own. It reports the seconds spent encoding."""
    from wordstill.distil import cli
    from wordstill.distil.mentions.token_vectors import TokenVectors

    encode, spent = TokenVectors._encode_here, 0.0

    def timed(vectors: TokenVectors, encoder: Any) -> Any:
        nonlocal spent
        began = time.perf_counter()
        yield from encode(vectors, encoder)
        spent += time.perf_counter() - began

    TokenVectors._encode_here = timed  # type: ignore[method-assign, assignment]
    sys.argv[1:] = ["run", "--strategy", "pmi", "--encoding", "layer:5", "--top", str(WORDS), "--db", folder]
    try:
        cli.main()
    finally:
        Path(folder, "encoder-seconds").write_text(str(spent))


def stock_seconds(folder: Path) -> float:
    """The same mentions, layers and precision, each sentence once: timed on a sample and scaled up."""
    import torch

    from wordstill.db import open_store
    from wordstill.distil.encoder.hardware import choose_precision
    from wordstill.distil.encoder.pieces import Target
    from wordstill.distil.encoder.stock import StockEncoder
    from wordstill.distil.options import DEFAULT_LAYER

    with open_store(folder) as store:
        chosen = "SELECT sentence, span_start, span_end FROM wordstill.selections ORDER BY md5(sentence)"
        targets = [Target(*row) for row in store.connection.execute(chosen)]
    sentences = list(dict.fromkeys(target.sentence for target in targets))
    timed = set(sentences[:SENTENCES_TIMED])
    sample = [target for target in targets if target.sentence in timed]
    stock = StockEncoder(ENGLISH_MODEL, choose_precision("auto", torch.device("cpu")), layers=DEFAULT_LAYER)
    times = []
    for batch_size in (16, 32, 64):
        began = time.perf_counter()
        stock.encode(sample, masked=False, batch_size=batch_size, sort=True)
        times.append(time.perf_counter() - began)
    return min(times) * len(sentences) / len(timed)


def main() -> None:
    from wordstill.distil.encoder.files import find_model

    find_model(ENGLISH_MODEL)  # Any download comes before the clock starts.
    programs = Path(sys.executable).parent
    with scratch_store() as folder:
        seconds(programs / "ingest", "wikipedia", "--db", folder)
        whole = seconds(sys.executable, __file__, folder)
        encoder = float((folder / "encoder-seconds").read_text())
        stock = stock_seconds(folder)
        commands = [
            (programs / "query", "thesaurus", "music", "--db", folder),
            (sys.executable, "-c", "import torch"),
        ]
        look_up, torch_import = (
            statistics.median(seconds(*command) for _ in range(7)) for command in commands
        )
    print(f"{machine()}\n")
    pairs = [
        (
            f"`distil run --encoding layer:5 --top {WORDS}`, whole",
            whole,
            "stock encoding of its mentions",
            stock,
        ),
        ("its encoder", encoder, "the same", stock),
        ("all the rest, imports and model loading included", whole - encoder, "the same", stock),
        ("`query thesaurus music`", look_up, '`python -c "import torch"`', torch_import),
    ]
    rows = [
        [what, f"{ours:.2f}", peer, f"{theirs:.2f}", f"{ours / theirs:.2f}"]
        for what, ours, peer, theirs in pairs
    ]
    print_table(["what", "seconds", "beside", "seconds", "ratio"], rows)


if __name__ == "__main__":
    run_with_stopwatch(sys.argv[1]) if len(sys.argv) > 1 else main()
