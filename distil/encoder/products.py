"""Compute a layer's matrix products: in floating point, or on x86 CPUs in 8-bit integers."""

import torch
from torch import Tensor
from torch.nn import functional

# The calibration sentences are fixed, so that a sentence gets the same vector in every run.
CALIBRATION = [
    "Copper conducts heat well, and is therefore used for pans, pipes and radiators.",
    "She left the letter unopened on the kitchen table for three days.",
    "The treaty, signed in Vienna on 9 June 1815, redrew most of the borders of Europe.",
    "Why do owls hunt at night?",
    "A prime number is one with exactly two divisors (for example 2, 3, 5 or 7).",
    '"We never expected to win," the goalkeeper told reporters after the 2-1 match.',
    "Symptoms include fever, a dry cough and fatigue; most patients recover without treatment.",
    "Restart the server if the configuration file has changed.",
    "Its population fell from 48,200 to about 31,000 as the mines closed and young families moved south.",
    "Der Fluss entspringt in den Alpen und mündet in die Nordsee.",
    "another word for lantern",
    "The band's second album mixed folk, jazz and electronic music, but sold poorly in the United States.",
    "Simmer the lentils with onion and cumin until they are soft.",
    "Courts have long held that a contract requires an offer, its acceptance, and consideration.",
]

SMOOTHING = 0.7  # How much of each input dimension's range moves into the weights, as an exponent.

_ROW_TRAILER = 8  # The bytes after each quantised row: its step and its minimum, as float32.


class FloatProduct:
    """Applies a linear layer in floating point, with oneDNN's prepacked, fused kernels where they help."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self.fused = weight.is_cpu and _onednn_helps(weight.dtype)
        self.weight = torch.ops.mkldnn._reorder_linear_weight(weight, 512) if self.fused else weight
        self.bias = bias

    def __call__(self, rows: Tensor, *, gelu: bool = False) -> Tensor:
        """Apply the layer to `rows`, and then GELU if asked."""
        if not self.fused:
            product = functional.linear(rows, self.weight, self.bias)
            return torch.ops.aten.gelu_(product) if gelu else product
        operation, algorithm = ("gelu", "none") if gelu else ("none", "")
        result: Tensor = torch.ops.mkldnn._linear_pointwise(
            rows, self.weight, self.bias, operation, [], algorithm
        )
        return result

    def plus(self, rows: Tensor, residual: Tensor) -> Tensor:
        """Apply the layer to `rows`, and add `residual`."""
        if self.fused:
            result: Tensor = torch.ops.mkldnn._linear_pointwise.binary(
                rows, residual, self.weight, self.bias, "add"
            )
            return result
        return functional.linear(rows, self.weight, self.bias).add_(residual)


def _onednn_helps(dtype: torch.dtype) -> bool:
    if not torch.backends.mkldnn.is_available() or torch.ops.mkldnn._is_mkldnn_acl_supported():
        return False  # Arm's backend lacks some of the fusions.
    if dtype == torch.float32:  # With AVX2 its fused products are a fifth slower than plain ones.
        return bool(torch.backends.cpu.get_cpu_capability() == "AVX512")
    return dtype == torch.bfloat16 and bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())


class Int8Product:
    """Applies a linear layer with weights and inputs quantised to 8 bits. Everything else stays in fp32.

    A few dimensions of a transformer's hidden states are far larger than the others, which ruins plain
    quantisation. So each input dimension is centred, and part of its range is moved into the weights (Xiao
    and others 2023, SmoothQuant). No scale depends on more than one word piece, so a result does not depend
    on the rest of its batch.

    The first call runs in fp32, and calibrates on the rows that it is given. Later calls must use the
    same method as the first: `__call__` or `plus`.
    """

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self._weight, self._bias = weight, bias

    def __call__(self, rows: Tensor, *, gelu: bool = False) -> Tensor:
        """Apply the layer to normalised `rows`, and then GELU if asked.

        The rows' range is known, so one scale serves them all, and the wide result needs no further pass.
        """
        if self._weight.is_floating_point():
            product = functional.linear(rows, self._weight, self._bias)
            self._calibrate(rows)
            return functional.gelu(product) if gelu else product
        quantised = torch.addcmul(self._shift, rows, self._input_scale).clamp_(0, 255).to(torch.uint8)
        return self._multiply(quantised, 128, self._bias, gelu=gelu)

    def plus(self, rows: Tensor, residual: Tensor) -> Tensor:
        """Apply the layer to `rows`, and add `residual`. Ranges vary, so each row has its own scale."""
        if self._weight.is_floating_point():
            product = functional.linear(rows, self._weight, self._bias) + residual
            self._sums = self._pack(functional.pad(self._weight, (0, _ROW_TRAILER)))
            return product
        # This finds each row's range and quantises it in one pass. The weights of its trailer are zero.
        quantised = torch.ops.quantized.embedding_bag_byte_prepack(rows)
        step, least = quantised[:, -_ROW_TRAILER:].contiguous().view(torch.float32).chunk(2, dim=1)
        result = torch.addcmul(self._bias, least, self._sums).add_(residual)
        return result.addcmul_(self._multiply(quantised, 0, None), step)

    def _calibrate(self, rows: Tensor) -> None:
        weight, mean = self._weight, rows.mean(0)
        spread = (rows - mean).abs().amax(0).clamp_min(1e-3)
        steps = spread**SMOOTHING / weight.square().mean(0).sqrt().clamp_min(1e-5) ** (1 - SMOOTHING)
        steps *= (spread / steps).max() / 127
        self._input_scale, self._shift = 1 / steps, 128.5 - mean / steps
        self._bias = self._bias + weight @ mean
        self._pack(weight * steps)

    def _pack(self, weight: Tensor) -> Tensor:
        """Quantise and prepack the weights. Return the sum of each output's quantised weights."""
        self._weight_scales = weight.abs().amax(1).clamp_min(1e-9) / 127
        self._weight_zeros = torch.zeros(len(weight), dtype=torch.long)
        quantised = (weight / self._weight_scales[:, None]).round()
        self._weight = torch.ops.onednn.qlinear_prepack(quantised.to(torch.int8), [512, weight.shape[1]])
        return quantised.sum(1) * self._weight_scales

    def _multiply(self, quantised: Tensor, zero: int, bias: Tensor | None, *, gelu: bool = False) -> Tensor:
        rows, weight = (quantised, 1.0, zero), (self._weight, self._weight_scales, self._weight_zeros)
        output = (1.0, 0, torch.float32)  # Its scale, zero and type.
        afterwards: tuple[object, ...] = ("gelu", [], "none") if gelu else ("none", [], "")
        product: Tensor = torch.ops.onednn.qlinear_pointwise(*rows, *weight, bias, *output, *afterwards)
        return product
