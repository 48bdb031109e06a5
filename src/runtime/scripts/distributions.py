"""Compares eager and compiled over many seeds, for a call in which their random numbers differ."""

import math
from collections.abc import Callable
from typing import Any

import torch

from .results import Call
from .state import seed_everything


def root_mean_square(tensor: torch.Tensor) -> float:
    return float(tensor.detach().abs().double().square().mean().sqrt())


def seeded_run(call: Call, run: Callable, seed: int, moves: list) -> tuple:
    """Adds each step in `moves` to its leaf first. Gives a number for each thing to compare."""
    seed_everything(seed)
    for index, generator in enumerate(call.state.values):
        if isinstance(generator[1], torch.Generator):
            generator[1].manual_seed(seed + index)
    try:
        taken = []
        for leaf, step in moves:
            before = leaf.detach().clone()
            taken.append(leaf.data.add_(step).double() - before.double())
        results, gradients = run()
        statistics, loss = {}, 0.0
        for index, (name, x) in enumerate(zip(results.names, results.tensors)):
            if x.requires_grad and not x.is_complex():
                weights = torch.arange(index, index + x.numel(), device=x.device) % 3 + 1
                loss += float(x.detach().reshape(-1).double() @ weights.double())
            if x.numel() and not moves:
                real = (x.abs() if x.is_complex() else x).detach().double().nan_to_num(0, 0, 0)
                statistics[f"the mean of {name}"] = float(real.mean()), root_mean_square(real)
                statistics[f"the deviation of {name}"] = (
                    root_mean_square(real - real.mean()),
                    root_mean_square(real),
                )
                statistics[f"the share of {name} that is not finite"] = (
                    1 - float(x.detach().cdouble().isfinite().double().mean()),
                    1e-3,
                )
        outline = results.form, [(x.dtype, x.shape) for x in results.tensors]
        return statistics, loss, [x.detach().clone() for x in gradients.tensors], taken, outline
    finally:
        call.restore()


def statistics_of_run(call: Call, run: Callable, seed: int, step: float) -> tuple:
    """({what: (value, the scale on which it matters)}, the outline of the results)."""
    statistics, _, gradients, _, outline = seeded_run(call, run, seed, [])
    leaves = [leaf for _, leaf in call.leaves.values()]
    pairs = [
        (leaf, gradient)
        for leaf, gradient in zip(leaves, gradients if len(gradients) == len(leaves) else [])
        if leaf.is_floating_point()
        and leaf.numel()
        and 0 not in leaf.stride()
        and root_mean_square(gradient) > 0
    ]
    if not pairs:
        return statistics, outline
    # With the seed fixed the call is a function like any other, and its gradient must be its slope.
    steps = [(x, g * ((root_mean_square(x) or 1.0) * step / root_mean_square(g))) for x, g in pairs]
    _, above, _, up, _ = seeded_run(call, run, seed, steps)
    _, below, _, down, _ = seeded_run(call, run, seed, [(x, -move) for x, move in steps])
    predicted = sum(float((g.double() * (u - d)).sum()) for (_, g), u, d in zip(pairs, up, down))
    if predicted > 0 and math.isfinite(above - below):
        error = abs((above - below) / predicted - 1)
        statistics["the gradient's error, as a share of the forward pass's slope"] = error, 1.0
    return statistics, outline


def compare_distributions(call: Call, eager: Callable, compiled: Callable, is_narrow: bool) -> dict:
    """A statistic that, over many seeds, lies outside all of eager's at least half of the time.

    A first round only raises a suspicion. If both sides have one distribution, a statistic gets
    through the second with a chance of under 1e-9. `is_narrow`: some floats have under 32 bits.
    """
    step, margin = (2**-5, 0.05) if is_narrow else (2**-9, 0.01)
    found: dict[str, Any] = {}
    for seeds in (range(1, 13), range(13, 77)):
        sides = [
            [statistics_of_run(call, run, seed * 1000 + side, step) for seed in seeds]
            for side, run in enumerate((eager, compiled))
        ]
        found = {"is_steady": all(o == side[0][1] for side in sides for _, o in side)}
        for what in sides[0][0][0]:
            right, seen = ([f[what] for f, _ in side if what in f] for side in sides)
            slack = margin * max(scale for _, scale in right)
            low, high = min(right)[0], max(right)[0]
            floor = -math.inf if "gradient" in what else low - slack
            outside = sorted(x for x, _ in seen if not floor <= x <= high + slack)
            if len(right) == len(seeds) and len(outside) >= len(seeds) / 2:
                found["mismatch"] = {
                    "role": "gradient" if "gradient" in what else "chance",
                    "name": f"{what}, over {len(seeds)} seeds",
                    "eager": f"{low:.3g} to {high:.3g}",
                    "compiled": f"typically {outside[len(outside) // 2]:.3g}",
                }
                break
        if "mismatch" not in found:
            break
    return found
