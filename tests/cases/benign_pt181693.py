"""The mean of normalised data is pure summation-order noise, and dividing by its norm blows that up to order one."""

import torch


def make_inputs(device):
    return (
        torch.sin(torch.arange(4 * 3 * 100, dtype=torch.float32) * 1.3)
        .reshape(4, 3, 100)
        .to(device)
        + 2,
    )


def program(x):
    noise = torch.nn.functional.instance_norm(x).mean(2)
    return torch.nn.functional.normalize(noise, dim=0)


device = "cuda" if torch.cuda.is_available() else "cpu"
torch.compile(program, fullgraph=True, dynamic=False)(*make_inputs(device))
