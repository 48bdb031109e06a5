"""What --subclass names: each makes a quantized weight of a matrix."""

import inspect
from typing import Any

import torch


def through_torchao(weight: torch.Tensor, name: str, **settings: Any) -> Any:
    import torchao.quantization as ao

    # Older releases have int8_weight_only where newer ones have Int8WeightOnlyConfig.
    make = getattr(ao, f"{name.title()}WeightOnlyConfig", None) or getattr(
        ao, f"{name}_weight_only"
    )
    layer = torch.nn.Linear(1, 1, bias=False)
    layer.in_features, layer.out_features = weight.shape[1], weight.shape[0]
    layer.weight = torch.nn.Parameter(weight, requires_grad=False)
    # Unless told not to, one or the other of these retunes Inductor for the whole process.
    leave_alone = {"set_inductor_config": False}
    if "set_inductor_config" in inspect.signature(make).parameters:
        ao.quantize_(layer, make(**settings, **leave_alone))
    else:
        ao.quantize_(layer, make(**settings), **leave_alone)
    if not hasattr(layer.weight, "__tensor_flatten__"):
        raise ValueError(f"torchao left a weight of shape {tuple(weight.shape)} as it was")
    return layer.weight.detach()


def torchao_int4(weight: torch.Tensor) -> Any:
    import torchao.quantization as ao

    if not hasattr(getattr(ao, "Int4WeightOnlyConfig", None), "int4_packing_format"):
        import torchao.dtypes as layouts

        layout = layouts.TensorCoreTiledLayout if weight.is_cuda else layouts.Int4CPULayout
        return through_torchao(weight, "int4", group_size=32, layout=layout())
    if weight.is_cuda:
        packing = "tile_packed_to_4d"
        return through_torchao(weight, "int4", group_size=32, int4_packing_format=packing)
    return ao.IntxUnpackedToInt8Tensor.from_hp(weight, (1, 32), torch.int4)


def torchao_int8(weight: torch.Tensor) -> Any:
    return through_torchao(weight, "int8")


def torchao_float8(weight: torch.Tensor) -> Any:
    return through_torchao(weight, "float8")


def hqq_int4(weight: torch.Tensor) -> Any:
    from hqq.core.quantize import Quantizer

    # HQQ has no tensor subclass. It keeps its nibbles in a float tensor, beside a dictionary.
    class Packed:
        def __init__(self, packed: torch.Tensor, meta: dict) -> None:
            self.packed, self.meta = packed, meta
            self.shape, self.dtype = weight.shape, weight.dtype

        def dequantize(self) -> torch.Tensor:
            return Quantizer.dequantize(self.packed, self.meta)

        def __tensor_flatten__(self) -> tuple:
            return ["packed"], None

    settings = {"nbits": 4, "group_size": 32, "axis": 1, "optimize": False, "view_as_float": True}
    device = weight.device
    packed, meta = Quantizer.quantize(weight, compute_dtype=weight.dtype, device=device, **settings)
    return Packed(*Quantizer.to_inplace(packed, {**meta, "compute_dtype": weight.dtype}, device))
