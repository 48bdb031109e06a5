"""Ops for --with: honest ones, ones with one fault each, and examples that cannot be used."""

import torch
from torch.library import custom_op


def matrix(rows=4, columns=8):
    return torch.arange(rows * columns).view(rows, columns) / 4 - 3


@custom_op("own::scale_into", mutates_args=["out"])
def scale_into(x: torch.Tensor, out: torch.Tensor, factor: float = 2.0) -> None:
    out.copy_(x * factor)


@custom_op("own::extremes", mutates_args=())
def extremes(x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    return x.amin(0).contiguous(), x.argmax(1).contiguous()


@extremes.register_fake
def _(x):
    return x.new_empty(x.shape[1]), x.new_empty(x.shape[0], dtype=torch.int64)


def normalize_(x, weights):
    return x.mul_(weights[0] / x.square().mean(-1, keepdim=True).sqrt())


def reads_as_dense(x):
    return x.as_strided(x.shape, (x.shape[1], 1)) + 1


viewfuzz_examples = [
    (scale_into, (matrix(), torch.zeros(4, 8)), {"factor": 0.3}),
    (torch.ops.own.extremes, (matrix(),)),
    (normalize_, (matrix().bfloat16(), [matrix(1).bfloat16()])),
    (reads_as_dense, (matrix(),)),
]


@custom_op("own::counts", mutates_args=())
def counts(x: torch.Tensor, counter: torch.Tensor) -> torch.Tensor:
    counter.add_(1)
    return x.contiguous() + 1


@custom_op("own::keeps_strides", mutates_args=())
def keeps_strides(x: torch.Tensor) -> torch.Tensor:
    return x + 1


@custom_op("own::widens", mutates_args=())
def widens(x: torch.Tensor) -> torch.Tensor:
    return x.double().contiguous()


@custom_op("own::lacks_a_fake", mutates_args=())
def lacks_a_fake(x: torch.Tensor) -> torch.Tensor:
    return x + 1


for op in (counts, keeps_strides, widens):
    op.register_fake(lambda x, *_: x.new_empty(x.shape))

faulty = [
    (counts, (matrix(), torch.zeros(1))),
    (keeps_strides, (matrix(),)),
    (widens, (matrix(),)),
    (lacks_a_fake, (matrix(),)),
]


def noise(x):
    return x + torch.rand_like(x)


random = [(noise, (matrix(),))]
raising = [(scale_into, (matrix(), torch.zeros(3)))]
