"""A graph compiled for separate inputs is reused for inputs that overlap."""

import torch


def program(a, b):
    a.add_(1)
    return a * b


device = "cuda" if torch.cuda.is_available() else "cpu"
compiled = torch.compile(program, fullgraph=True, dynamic=False)
compiled(torch.zeros(4, device=device), torch.zeros(4, device=device))
x = torch.arange(5.0, device=device)
print(compiled(x[:4], x[1:]))
