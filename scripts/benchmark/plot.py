"""Draws the throughput and the coverage from results.json files. It needs matplotlib."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from statistics import mean
from typing import Any


def draw_throughput(axes: Any, title: str, figures: dict[str, Any]) -> None:
    rates = {
        name: seeds for name, seeds in figures["ops_per_cpu_second"].items() if "," not in name
    }
    colours = ["tab:blue", "silver", "silver"]
    axes.bar(list(rates), [mean(seeds) for seeds in rates.values()], color=colours)
    for place, seeds in enumerate(rates.values()):
        axes.plot([place] * len(seeds), seeds, "k.")
    axes.set(title=title, ylabel="ops judged for each CPU-second")


def draw_feedback(axes: Any, title: str, figures: dict[str, Any]) -> None:
    for (name, curves), colour in zip(figures["curves"].items(), ("tab:blue", "grey")):
        for number, curve in enumerate(curves):
            axes.plot(*zip(*curve), color=colour, label=None if number else name)
    axes.set(title=title, xlabel="CPU-seconds", ylabel="branches of Inductor and AOTAutograd")
    axes.legend()


def main() -> None:
    from matplotlib.figure import Figure

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path)
    parser.add_argument("-o", "--output", required=True)
    options = parser.parse_args()
    results = [json.loads(path.read_text()) for path in options.results]
    panels = [
        (draw, result["device"], result[part])
        for part, draw in (("throughput", draw_throughput), ("feedback", draw_feedback))
        for result in results
        if part in result
    ]
    figure = Figure(figsize=(3.8 * len(panels), 3.4), layout="constrained")
    for axes, (draw, *what) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels):
        draw(axes, *what)
    figure.savefig(options.output, dpi=110)


if __name__ == "__main__":
    main()
