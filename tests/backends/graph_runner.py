"""Makes a torch.compile backend out of a function that decides how each op is run."""

import torch
from functorch.compile import make_boxed_func
from torch._dynamo.backends.common import aot_autograd


def op_name(target):
    return target if isinstance(target, str) else target.__name__.removesuffix(".default")


def backend_from(make_step):
    """`make_step()` gives, for each call, a `step(name, op, args, kwargs)` to run ops with."""

    class Runner(torch.fx.Interpreter):
        def call_function(self, target, args, kwargs):
            return self.step(op_name(target), target, args, kwargs)

        def call_method(self, target, args, kwargs):
            return self.step(target, getattr(torch.Tensor, target), args, kwargs)

    def backend(graph, example_inputs):
        def compiled(*inputs):
            runner = Runner(graph, garbage_collect_values=False)
            runner.step = make_step()
            return runner.run(*inputs)

        return compiled

    return backend


def plain(graph, example_inputs):
    return graph


on_aot_autograd = aot_autograd(fw_compiler=lambda graph, _: make_boxed_func(graph.forward))
