"""int8 weights with a scale for each row, for --subclass: one is right, and two are not."""

import torch
from torch.utils._python_dispatch import return_and_correct_aliasing

aten = torch.ops.aten


class Weight(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, codes, scale):
        return torch.Tensor._make_wrapper_subclass(
            cls, codes.shape, dtype=scale.dtype, device=codes.device
        )

    def __init__(self, codes, scale):
        self.codes, self.scale = codes, scale

    def __tensor_flatten__(self):
        return ["codes", "scale"], type(self)

    @staticmethod
    def __tensor_unflatten__(inner, kind, size, stride):
        return kind(inner["codes"], inner["scale"])

    def __repr__(self):
        return f"{type(self).__name__}({tuple(self.shape)})"

    @classmethod
    def of(cls, matrix):
        scale = matrix.abs().amax(1, keepdim=True) / 120
        return cls((matrix / scale).round().to(torch.int8), scale)

    def dequantize(self):
        return self.codes * self.scale

    def sliced(self, dim, *bounds):
        scale = aten.slice(self.scale, 0, *bounds) if dim == 0 else self.scale.detach()
        return type(self)(aten.slice(self.codes, dim, *bounds), scale)

    @classmethod
    def __torch_dispatch__(cls, op, types, args, kwargs):
        self = args[0]
        if op is aten.slice.Tensor:
            result = self.sliced(*args[1:])
        elif op in (aten.detach.default, aten.alias.default):
            result = cls(self.codes.detach(), self.scale.detach())
        elif op is aten.copy_.default:
            self.codes.copy_(args[1].codes)
            self.scale.copy_(args[1].scale)
            return self
        else:
            raise NotImplementedError(f"{op} is not supported")
        return return_and_correct_aliasing(op, args, kwargs, result)


class Repacking(Weight):
    def sliced(self, *arguments):
        view = super().sliced(*arguments)
        return Repacking(view.codes.clone(), view.scale.clone())


class FirstScales(Weight):
    def sliced(self, *arguments):
        codes = super().sliced(*arguments).codes
        return FirstScales(codes, self.scale[: len(codes)])


correct = Weight.of
repacks_a_slice = Repacking.of
takes_the_first_scales = FirstScales.of
