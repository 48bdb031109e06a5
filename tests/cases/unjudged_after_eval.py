"""The first call after train() turns to eval() is wrong. The fault is planted, so `check` should say diverge."""

import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x * 2 if self.training else torch.relu(x)


def forgets_relu(graph, example_inputs):
    for node in graph.graph.nodes:
        if node.target is torch.relu:
            node.target = torch.clone
    graph.recompile()
    return graph


@torch.compile(backend=forgets_relu)
def step(x):
    return model(x)


model = Model().train()
for _ in range(10):
    step(torch.arange(-2.0, 2.0))
model.eval()
step(torch.arange(-2.0, 2.0))
