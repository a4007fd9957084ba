"""Compute a layer's matrix products in floating point.

Where oneDNN can, the weights are prepacked and the product is fused with the operation after it.
"""

import torch
from torch import Tensor
from torch.nn import functional


class FloatProduct:
    """Applies a linear layer in floating point, with oneDNN's fused kernels where they are faster."""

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
