# Vectorised C++ cannot add a mask to a vector of bool
import torch


def program(x, y):  # x: float64[4, 4]; y: bfloat16[4, 4]
    t0 = x.logical_not() > x
    x.abs_()
    t1 = t0.unfold(1, 2, 2)
    t1.add_(t1)
    t2 = x[1:]
    x.add_(0.5)
    return t2, torch.where(t1.view((4, -1)), y, y)


def run(function):
    x = torch.arange(1.0, 17.0, dtype=torch.float64).view(4, 4)
    y = torch.arange(11.0, 27.0, dtype=torch.bfloat16).view(4, 4)
    function(x, y)


torch.set_num_threads(1)
run(program)
run(
    torch.compile(
        program,
        options={
            "comprehensive_padding": True,
            "disable_padding_cpu": False,
            "padding_stride_threshold": 0,
            "padding_alignment_bytes": 32,
        },
    )
)
