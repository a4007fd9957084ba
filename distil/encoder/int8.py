"""Matrix products in 8-bit integers, for x86 CPUs. All else stays in fp32.

A few dimensions of a transformer's states dwarf the others, which ruins a plain rounding. So each input
dimension is centred, and its spread is shared with the weights (Xiao and others 2023, SmoothQuant). Every
word piece and every output then has a scale of its own, so a result does not depend on the rest of its batch.
"""

import torch
from torch import Tensor
from torch.nn import functional

# Fixed, so that a sentence gets the same vector in every run.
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

_GELU_FLOOR = 0.171  # GELU is never below minus this,
_STEPS_BELOW_ZERO = 16  # so its results need only a few of the 256 steps there.


class Int8Product:
    """Its first call runs in fp32, and sets the scales from the rows that it is given."""

    def __init__(self, weight: Tensor, bias: Tensor, *, after_gelu: bool) -> None:
        self._weight, self._bias, self._after_gelu = weight, bias, after_gelu
        self._zero = _STEPS_BELOW_ZERO if after_gelu else 128

    def __call__(self, rows: Tensor, *, gelu: bool = False) -> Tensor:
        if self._weight.is_floating_point():
            product = functional.linear(rows, self._weight, self._bias)
            self._calibrate(rows)
        else:
            product = self._multiply(rows)
        return torch.ops.aten.gelu_(product) if gelu else product

    def plus(self, rows: Tensor, residual: Tensor) -> Tensor:
        return self(rows).add_(residual)

    def _calibrate(self, rows: Tensor) -> None:
        weight = self._weight
        if not self._after_gelu:
            mean = rows.mean(0)
            spread = (rows - mean).abs().amax(0).clamp_min(1e-3)
            shared = (spread / weight.square().mean(0).sqrt().clamp_min(1e-5)).sqrt()
            self._stretch, self._shift = 1 / shared, -mean / shared
            self._bias, weight = self._bias + weight @ mean, weight * shared
        self._weight_steps = weight.abs().amax(1).clamp_min(1e-9) / 127
        self._weight_zeros = torch.zeros(len(weight), dtype=torch.long)
        rounded = (weight / self._weight_steps[:, None]).round().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(rounded, [512, weight.shape[1]])

    def _multiply(self, rows: Tensor) -> Tensor:
        if self._after_gelu:  # Nothing else reads these rows, so they are overwritten.
            step = (rows.amax(1, keepdim=True) / (255 - self._zero)).clamp_min_(_GELU_FLOOR / self._zero)
        else:
            rows = torch.addcmul(self._shift, rows, self._stretch)
            step = rows.abs().amax(1, keepdim=True).clamp_min_(1e-9) / 127
        rounded = rows.mul_(1 / step).add_(self._zero + 0.5).to(torch.uint8)
        weight = (self._weight, self._weight_steps, self._weight_zeros)
        product = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, self._zero, *weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, product, step, out=product)
