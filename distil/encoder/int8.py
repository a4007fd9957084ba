"""Compute a layer's matrix products in 8-bit integers on x86 CPUs. Everything else stays in fp32.

A few dimensions of a transformer's hidden states are far larger than the others, which ruins plain
quantisation. So each input dimension is centred, and part of its range is moved into the weights (Xiao and
others 2023, SmoothQuant). Each word piece and each output then gets its own scale, so a result does not
depend on the rest of its batch.
"""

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

_GELU_FLOOR = 0.171  # GELU is never below minus this value.
_STEPS_BELOW_ZERO = 16  # So only a few of the 256 quantisation steps are needed for its negative results.


class Int8Product:
    """Applies a linear layer with weights and inputs quantised to 8 bits.

    The first call runs in fp32, and calibrates the scales on the rows that it is given.
    """

    def __init__(self, weight: Tensor, bias: Tensor, *, after_gelu: bool) -> None:
        self._weight, self._bias, self._after_gelu = weight, bias, after_gelu
        self._zero_point = _STEPS_BELOW_ZERO if after_gelu else 128

    def __call__(self, rows: Tensor, *, gelu: bool = False) -> Tensor:
        """Apply the layer to `rows`, and then GELU if asked."""
        if self._weight.is_floating_point():
            product = functional.linear(rows, self._weight, self._bias)
            self._calibrate(rows)
        else:
            product = self._multiply(rows)
        return torch.ops.aten.gelu_(product) if gelu else product

    def plus(self, rows: Tensor, residual: Tensor) -> Tensor:
        """Apply the layer to `rows`, and add `residual`."""
        return self(rows).add_(residual)

    def _calibrate(self, rows: Tensor) -> None:
        weight = self._weight
        if not self._after_gelu:
            mean = rows.mean(0)
            spread = (rows - mean).abs().amax(0).clamp_min(1e-3)
            smoothing = (spread / weight.square().mean(0).sqrt().clamp_min(1e-5)).sqrt()
            self._input_scale, self._shift = 1 / smoothing, -mean / smoothing
            self._bias, weight = self._bias + weight @ mean, weight * smoothing
        self._weight_scales = weight.abs().amax(1).clamp_min(1e-9) / 127
        self._weight_zeros = torch.zeros(len(weight), dtype=torch.long)
        quantised = (weight / self._weight_scales[:, None]).round().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(quantised, [512, weight.shape[1]])

    def _multiply(self, rows: Tensor) -> Tensor:
        if self._after_gelu:  # Nothing else reads these rows, so they are overwritten.
            step = rows.amax(1, keepdim=True) / (255 - self._zero_point)
            step.clamp_min_(_GELU_FLOOR / self._zero_point)
        else:
            rows = torch.addcmul(self._shift, rows, self._input_scale)
            step = rows.abs().amax(1, keepdim=True).clamp_min_(1e-9) / 127
        quantised = rows.mul_(1 / step).add_(self._zero_point + 0.5).to(torch.uint8)
        weight = (self._weight, self._weight_scales, self._weight_zeros)
        product = torch.ops.onednn.qlinear_pointwise(
            quantised, 1.0, self._zero_point, *weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, product, step, out=product)
