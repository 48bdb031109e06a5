"""Backends with a fault, for the scripts in this folder."""


def spoils(condition, change=lambda out: out + 1):
    """A backend that changes the graph's results whenever condition(first result) holds."""

    def backend(graph, example_inputs):
        def run(*args):
            outs = graph(*args)
            return [change(out) for out in outs] if condition(outs[0]) else outs

        return run

    return backend


def always(change):
    return spoils(lambda out: True, change)
