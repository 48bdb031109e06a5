# Adding complex gradients needs a last stride of 1
import torch


def program(x):  # x: complex64[2, 2, 2, 1] with grad with strides (4, 1, 2, 1)
    t0 = torch.view_as_real(x.clone())
    t1 = t0 + 1
    return t0, t1, t0.squeeze()


def run(function):
    base = torch.tensor(
        [
            complex(1.0, 2.0),
            complex(3.0, 4.0),
            complex(5.0, 6.0),
            complex(7.0, 8.0),
            complex(9.0, 10.0),
            complex(11.0, 12.0),
            complex(13.0, 14.0),
            complex(15.0, 16.0),
        ],
        dtype=torch.complex64,
    )
    x = base.as_strided((2, 2, 2, 1), (4, 1, 2, 1), 0).requires_grad_()
    out = function(x)
    sum(t.sum().real for t in out).backward()


run(program)
run(torch.compile(program, backend="aot_eager_decomp_partition"))
