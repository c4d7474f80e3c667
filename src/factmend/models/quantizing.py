"""Eight-bit products, for x86 processors that have no bf16."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, nn


class Int8Linear(nn.Module):
    """Each token is scaled by itself first: with one scale for a batch, a few huge values would drown the rest."""

    def __init__(self, exact: nn.Linear) -> None:
        super().__init__()
        self.exact, self.is_exact = exact, False
        scales = exact.weight.detach().abs().amax(1).clamp(min=1e-8) / 127
        with warnings.catch_warnings(action="ignore"):  # torch's newer int8 kernels need AVX-512
            weight = torch.quantize_per_channel(
                exact.weight.detach(), scales, torch.zeros_like(scales).long(), 0, torch.qint8
            )
        self.packed = torch.ops.quantized.linear_prepack(weight, None)

    def forward(self, states: Tensor) -> Tensor:
        if self.is_exact:
            return self.exact(states)
        scales = states.abs().amax(-1, keepdim=True).clamp(min=1e-8)
        # Seven bits for the states, since AVX2 sums pairs of products in sixteen.
        product = torch.ops.quantized.linear_dynamic(states / scales, self.packed, True)
        return product * scales if self.exact.bias is None else torch.addcmul(self.exact.bias, product, scales)


def use_int8(model: nn.Module) -> list[Int8Linear]:
    """The layers that narrow again after an activation stay exact; rounding them costs four times the error."""
    if torch.backends.quantized.engine not in ("x86", "fbgemm"):
        return []
    layers = {
        name: Int8Linear(layer)
        for name, layer in model.named_modules()
        if isinstance(layer, nn.Linear) and layer.in_features <= layer.out_features
    }
    for name, layer in layers.items():
        model.set_submodule(name, layer)
    return list(layers.values())


@contextmanager
def exactly(layers: Sequence[Int8Linear]) -> Iterator[None]:
    try:
        for layer in layers:
            layer.is_exact = True
        yield
    finally:
        for layer in layers:
            layer.is_exact = False
