"""Devices and their faults. With no GPU, torch's `meta` device and simulated errors stand in for one."""

import json
from dataclasses import replace

import pytest
import torch
import transformers
from encoders import TARGETS, encode, encoder
from typer.testing import CliRunner

from support import invented_sentences, load
from wordstill import db, distil
from wordstill.distil import checking
from wordstill.distil.cli import app
from wordstill.distil.encoder import hardware, loading, random_models
from wordstill.distil.encoder.entailment import EntailmentModel
from wordstill.distil.encoder.files import find_model
from wordstill.distil.encoder.packed import PackedModel


def with_memory_for(ours, pieces):
    forward = ours.model.forward

    def limited(sequences, *rest):
        if sum(map(len, sequences)) > pieces:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return forward(sequences, *rest)

    ours.model = replace(ours.model, forward=limited)
    return ours


def test_batches_shrink_after_running_out_of_memory(tiny_model):
    ours = encoder(tiny_model(), "mask", precision="fp32")
    expected = encode(ours, TARGETS)
    assert torch.allclose(encode(with_memory_for(ours, 70), TARGETS), expected, atol=1e-5)
    with pytest.raises(db.ModelError, match=r"One sentence does not fit.*--device cpu"):
        encode(with_memory_for(ours, 3), TARGETS)


def test_the_entailment_models_batches_shrink_too(tiny_entailment_model):
    pairs = [(sentence, sentence[: 10 + number]) for number, sentence in enumerate(invented_sentences(9))]
    ours = EntailmentModel(find_model(tiny_entailment_model), "cpu", "fp32")
    expected = ours(pairs)
    assert with_memory_for(ours, 70)(pairs) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("architecture", ["bert", "mpnet", "deberta-v2"])
def test_the_padding_that_a_gpu_gets_changes_nothing(tiny_model, tiny_entailment_model, architecture):
    folder = tiny_entailment_model if architecture == "deberta-v2" else tiny_model(architecture)
    model = transformers.AutoModel.from_pretrained(folder).eval().requires_grad_(False)
    forward = PackedModel(model, 2, torch.float32, torch.device("cpu"), 64)
    sequences = [tuple(range(5, 5 + length)) for length in (3, 9, 10, 10, 14, 17, 18, 40, 50, 4)]
    rows = torch.arange(1, sum(map(len, sequences)), 3)
    expected = forward(sequences, rows, {1, 2})
    forward.pads = True
    assert not all(group.is_piece.all() for group in forward._groups(sequences, pads=True))
    torch.testing.assert_close(forward(sequences, rows, {1, 2}), expected)


@pytest.fixture
def quick_check(monkeypatch):
    small = {"hidden_size": 48, "intermediate_size": 96, "num_attention_heads": 4}
    monkeypatch.setattr(random_models, "BASE", small)
    monkeypatch.setattr(checking, "SECONDS_TIMED", 0)
    return lambda: CliRunner().invoke(app, ["check", "--format", "json"])


def test_the_check_finds_that_this_machine_agrees_with_transformers(quick_check):
    rows = json.loads(quick_check().stdout)
    assert [(row["job"], row["agrees"]) for row in rows] == [
        ("prompts", True),
        ("mentions", True),
        ("entailment", True),
    ]
    assert all("packed" in row["runs_on"] and row["per_second"] and row["stock_per_second"] for row in rows)


def test_the_check_fails_on_a_fault_that_only_large_batches_have(quick_check, monkeypatch):
    forward = PackedModel.__call__

    def faulty(self, sequences, *rest):
        states = forward(self, sequences, *rest)
        return {layer: rows.roll(int(len(sequences) > 2), 0) for layer, rows in states.items()}

    monkeypatch.setattr(PackedModel, "__call__", faulty)
    assert "for: prompts, mentions, entailment" in str(quick_check().exception)


@pytest.mark.parametrize("architecture", ["bert", "mpnet"])
def test_the_packed_path_keeps_to_one_device(tiny_model, architecture):
    """torch's `meta` device computes nothing, but refuses tensors left on the CPU as a GPU would."""
    model = transformers.AutoModel.from_pretrained(tiny_model(architecture)).eval()
    forward = PackedModel(model, 2, torch.float16, torch.device("meta"), 64)
    states = forward([(5, 6, 7), (5, 8) * 7, (5, 6) * 8], torch.tensor([1, 8]), {1, 2})
    assert {(state.device.type, state.dtype, len(state)) for state in states.values()} == {
        ("meta", torch.float16, 2)
    }


@pytest.mark.parametrize(
    ("intel", "bf16", "amx", "expected"),
    [
        (False, False, False, torch.float32),
        (False, True, False, torch.bfloat16),
        (True, True, False, torch.float32),
        (True, True, True, torch.bfloat16),
    ],
)
def test_a_cpu_gets_bf16_only_where_it_is_faster(monkeypatch, intel, bf16, amx, expected):
    monkeypatch.delenv("ONEDNN_MAX_CPU_ISA", raising=False)
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    monkeypatch.setattr(hardware, "_cpu_is_intel", lambda: intel)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: bf16)
    monkeypatch.setattr(torch.cpu, "_is_amx_tile_supported", lambda: amx)
    monkeypatch.setattr(torch.cpu, "_init_amx", lambda: amx)
    assert hardware.choose_precision("auto", torch.device("cpu")) == expected


@pytest.mark.skipif(
    not (torch.cuda.is_available() or torch.backends.mps.is_available()), reason="needs a GPU"
)
@pytest.mark.parametrize("architecture", ["bert", "mpnet", "distilbert"])
@pytest.mark.parametrize("encoding", ["mask", "sentence"])
def test_a_gpu_agrees_with_the_cpu(tiny_model, architecture, encoding):
    on_gpu = encoder(tiny_model(architecture), encoding, device="auto")
    expected = encode(encoder(tiny_model(architecture), encoding, precision="fp32"), TARGETS)
    assert on_gpu.model.device.type != "cpu"
    assert torch.cosine_similarity(encode(on_gpu, TARGETS), expected).min() >= 0.999


@pytest.fixture
def gpu_with(monkeypatch):
    """Pretend that there is a GPU, whose forward pass is the CPU's with a fault."""
    candidates = loading._candidates

    def install(fault):
        def faulty(model, depth, dtype, device):
            for path, forward in candidates(model, depth, torch.float32, torch.device("cpu")):
                yield (
                    path,
                    forward if device.type == "cpu" else lambda *given, run=forward: fault(run(*given)),
                )

        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(loading, "_candidates", faulty)

    return install


def raising(error):
    def fault(_):
        raise error

    return fault


def wrong_if_short(states):
    return {layer: rows.flip(0) if len(rows) <= 8 else rows for layer, rows in states.items()}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (raising(torch.OutOfMemoryError("CUDA out of memory.")), "does not fit in memory"),
        (
            raising(RuntimeError("CUDA error: no kernel image is available\nMore.")),
            "no kernel image is available",
        ),
        (wrong_if_short, "gives other results"),
    ],
)
def test_a_gpus_fault_is_named_and_auto_takes_the_cpu(tiny_model, gpu_with, caplog, fault, cause):
    gpu_with(fault)
    with pytest.raises(db.ModelError, match=f"cannot run on cuda: .*{cause}.* Use --device cpu"):
        encoder(tiny_model(), "last", device="cuda")
    assert encoder(tiny_model(), "last", device="auto").model.device.type == "cpu"
    assert cause in caplog.text and "on the CPU instead" in caplog.text


def test_only_cuda_gets_fused_attention_for_short_inputs(tiny_model, monkeypatch):
    monkeypatch.delattr(torch.nn.functional, "scaled_dot_product_attention")
    model = transformers.AutoModel.from_pretrained(tiny_model()).eval()
    assert PackedModel(model, 2, torch.float16, torch.device("meta"), 64)([(5, 6, 7)], torch.tensor([1]), {2})


def test_cuda_gets_no_cudnn_attention():
    with hardware.attention_kernels(torch.device("cuda")):
        assert not torch.backends.cuda.cudnn_sdp_enabled() and torch.backends.cuda.flash_sdp_enabled()
    assert torch.backends.cuda.cudnn_sdp_enabled()


@pytest.mark.parametrize("device", ["gpu", "cuda:99"])
def test_a_wrong_device_is_refused_before_any_selection(store, tiny_model, monkeypatch, device):
    load(store, invented_sentences(20))
    monkeypatch.delattr("wordstill.distil.steps.encode.Encode.select")
    with pytest.raises(db.InputError, match=f"no device '{device}'"):
        distil.run(store, distil.Recipe(model=tiny_model()), device=device)
