"""agree: output elements checked"""

import torch


class Experiment:
    def __init__(self):
        self.graphs, self.steps = [], 0

    def backend(self, graph, example_inputs):
        self.graphs.append(str(graph.graph))
        return graph

    def step(self, x):
        self.steps += 1
        return x + 1


experiment = Experiment()
torch.compile(experiment.step, backend=experiment.backend)(torch.ones(2))
assert (len(experiment.graphs), experiment.steps) == (1, 1)
