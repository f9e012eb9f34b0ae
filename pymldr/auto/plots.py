"""Plots of a finished search."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pymldr.auto.ensemble import Ensemble
from pymldr.auto.search import Trial
from pymldr.auto.selection import BLEND, CLUSTERS, GREEDY, SINGLE, START, mistakes
from pymldr.ensembles.diversity import Outcomes
from pymldr.plots import style


def draw_diversity(pool: list[Trial], ensemble: Ensemble, truth: np.ndarray, ax: Axes | None, title: str) -> Axes:
    objective = ensemble.objective
    ax = ax or style.new_axes(7, 4.2)
    by_number = {each.number: weight for each, weight in zip(ensemble.trials, ensemble.weights, strict=True)}
    weights = np.array([by_number.get(each.number, 0) for each in pool])
    disagreement = Outcomes.of(mistakes(pool, truth, objective.is_multi_label)).distances("disagreement") @ weights
    scores = np.array([objective.metric.sign * each.outcome.value for each in pool])
    member = weights > 0
    others = ax.scatter(disagreement[~member], scores[~member], s=14, color=style.GREY, linewidths=0)
    sizes = 18 + 140 * weights[member] / weights.max()
    members = ax.scatter(disagreement[member], scores[member], s=sizes, color=style.BLUE, alpha=0.8, edgecolors="white")
    style.plain_frame(ax, grid="both")
    ax.set(xlabel="Disagreement with the members", ylabel=objective.name)
    style.side_legend(ax, [members, others], ["member", "other trial"])
    style.set_heading(ax, title, "On held-out rows. The larger a member's dot, the more it weighs.")
    return ax


def draw_sizes(ensembles: pd.DataFrame, metric: str, ax: Axes | None, title: str) -> Axes:
    ax = ax or style.new_axes(7.5, 4.2)
    judged = ensembles.dropna(subset="score").sort_values("size")
    if judged.empty:
        style.say_nothing_to_draw(ax, "no ensemble was cross-validated.")
        return ax
    method = judged["selection"]
    averaged = judged["fusion"] == "Average"
    series: dict[str, tuple[Any, dict[str, Any]]] = {
        "clusters, other fusion": ((method == CLUSTERS) & ~averaged, {"marker": ".", "color": style.GREY}),
        "clusters, averaged": ((method == CLUSTERS) & averaged, {"marker": ".", "color": style.BLUE, "linestyle": "-"}),
        "best single model": (method == SINGLE, {"marker": "s", "color": style.PALETTE[3]}),
        START: (method == START, {"marker": "v", "color": style.PALETTE[1]}),
        GREEDY: (method == GREEDY, {"marker": "^", "color": style.PALETTE[7]}),
        BLEND: (method == BLEND, {"marker": "D", "color": style.PALETTE[2]}),
        "chosen": (judged["chosen"], {"marker": "o", "markersize": 14, "color": "black", "markerfacecolor": "none"}),
    }
    dots: dict[str, Any] = {"linestyle": "none"}
    lines = {
        name: ax.plot(judged["size"][rows], judged["score"][rows], **dots | look)[0]
        for name, (rows, look) in series.items()
        if rows.any()
    }
    style.plain_frame(ax, grid="y")
    style.whole_ticks(ax.xaxis)
    ax.margins(0.06, 0.08)
    ax.set(xlabel="Members", ylabel=metric)
    style.side_legend(ax, list(lines.values())[::-1], list(lines)[::-1])
    style.set_heading(ax, title, "Cross-validated on the training rows.")
    return ax
