"""Choose the device, and the precision that is fast on it."""

import os
import platform
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from wordstill.db.errors import InputError

PRECISIONS = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16, "int8": torch.int8}

_threads_at_start = cache(torch.get_num_threads)  # Its first call comes before any run lowers the number.


def choose_device(given: str) -> torch.device:
    """Return the device that the user named or, for `auto`, the fastest that is present."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if given == "auto":
        return torch.device(next(kind for kind, found in present.items() if found))
    kind, _, number = given.partition(":")
    numbered = kind == "cuda" and number.isdecimal() and int(number) < torch.cuda.device_count()
    if not present.get(kind) or (number and not numbered):
        usable = ", ".join(kind for kind, found in present.items() if found)
        raise InputError(f"There is no device {given!r} here. Choose auto or: {usable}.")
    return torch.device(given)


def choose_precision(given: str, device: torch.device) -> torch.dtype:
    """Return the precision that the user named or, for `auto`, the fastest float on the device."""
    if given == "auto":
        if device.type != "cpu":
            return torch.float16
        return torch.bfloat16 if cpu_is_faster_in_bf16() else torch.float32
    if given not in PRECISIONS:
        raise InputError(f"There is no precision {given!r}. Choose auto, {', '.join(PRECISIONS)}.")
    if given == "int8" and device.type != "cpu":
        raise InputError("int8 runs only on a CPU. Leave out --precision, or add --device cpu.")
    return PRECISIONS[given]


def int8_is_fastest(device: torch.device) -> bool:
    """Tell whether int8 beats every float on the device: on an x86 CPU with AVX2 or more, but without AMX."""
    is_x86 = device.type == "cpu" and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return (
        is_x86 and torch.backends.mkldnn.is_available() and not (_cpu_is_intel() and cpu_is_faster_in_bf16())
    )


def cpu_is_faster_in_bf16() -> bool:
    """Tell whether this CPU runs bf16 faster than fp32.

    Emulated bf16 is slower. So are Intel's instructions for it, unless AMX comes with them.
    """
    capped = os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper().startswith(("AVX2", "SSE"))
    if capped or not (torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported()):
        return False
    return not _cpu_is_intel() or (torch.cpu._is_amx_tile_supported() and torch.cpu._init_amx())


@cache
def _cpu_is_intel() -> bool:
    described = Path("/proc/cpuinfo")
    return "GenuineIntel" in (described.read_text() if described.exists() else platform.processor())


def limit_threads(threads: int) -> None:
    """Let torch use up to `threads` threads, and no more than it took at the start."""
    torch.set_num_threads(min(_threads_at_start(), threads))


def attention_kernels(device: torch.device) -> AbstractContextManager[object]:
    """Keep attention off cuDNN, which torch prefers on recent cards, but which plans anew for every shape."""
    others = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    return sdpa_kernel(others) if device.type == "cuda" else nullcontext()


def to_device(values: ArrayLike, device: torch.device) -> Tensor:
    """Return values as a tensor on a device. CUDA's copy is queued, and waits for no earlier work."""
    tensor = torch.from_numpy(np.asarray(values))
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def to_host(tensor: Tensor) -> NDArray[np.float32]:
    """Return a tensor as an array. From CUDA it is filled only once the device's queue has got that far."""
    return tensor.to("cpu", non_blocking=tensor.is_cuda).numpy()


def is_out_of_memory(error: Exception) -> bool:
    """Tell whether an error means that the device is out of memory. MPS has no exception for that."""
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)
