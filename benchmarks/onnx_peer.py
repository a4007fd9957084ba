"""The peer: the same BERT in ONNX Runtime, with its transformer fusions. On a CPU it has fp32 but no bf16."""

import tempfile
import warnings
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from onnxruntime.transformers.optimizer import optimize_model
from torch import Tensor

from wordstill.distil.encoder.stock import StockEncoder

_INPUTS = ["input_ids", "attention_mask", "token_type_ids"]


class _LastState(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, *inputs: Tensor) -> Any:
        return self.model(**dict(zip(_INPUTS, inputs, strict=True))).last_hidden_state


class OnnxEncoder(StockEncoder):
    def __init__(self, model: str) -> None:
        super().__init__(model, torch.float32)
        self.model.set_attn_implementation("eager")
        example = self.tokenizer(["A heron waded.", "Yes."], padding=True, return_tensors="pt")
        config, options = self.model.config, onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                _LastState(self.model).eval(),
                tuple(example[name] for name in _INPUTS),
                path := str(Path(folder, "model.onnx")),
                input_names=_INPUTS,
                dynamic_axes={name: {0: "sentences", 1: "pieces"} for name in _INPUTS},
                dynamo=False,
            )
            fused = optimize_model(path, "bert", config.num_attention_heads, config.hidden_size, opt_level=1)
            fused.save_model_to_file(path)
            self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def last_state(self, inputs: Any) -> Tensor:
        feed = {
            wanted.name: inputs[wanted.name].numpy().astype("int32" if "32" in wanted.type else "int64")
            for wanted in self._session.get_inputs()
        }
        return torch.from_numpy(self._session.run(None, feed)[0])
