"""diverge: output[1].requires_grad: eager True, compiled False"""

import torch


def detaches_the_last(graph, example_inputs):
    def run(*args):
        *others, last = graph(*args)
        return [*others, last.detach()]

    return run


def two_results(w, tiny):
    # The gradient that is lost is one that rounding could make zero.
    return w * 2, tiny * ((w + 1e-7).erf() - w.erf())


weight, tiny = torch.full((2,), 0.5, requires_grad=True), torch.ones(2, requires_grad=True)
torch.compile(two_results, backend=detaches_the_last)(weight, tiny)
