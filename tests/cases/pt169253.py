"""An append to a list that is a class attribute of a module is lost."""

import torch


class Tracer(torch.nn.Module):
    history = []

    def forward(self, x):
        Tracer.history.append(x)


torch.compile(Tracer().forward)(torch.arange(3.0))
history = Tracer.history
