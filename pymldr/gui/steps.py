"""What a user can do to the data. Each step comes with the Python that does the same."""

import inspect
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pymldr import model_selection, resampling
from pymldr.core.errors import counted
from pymldr.mld import MLD
from pymldr.report.summaries import Summaries

SAMPLERS = {
    "MLSMOTE": "makes new rows between rare ones",
    "MLSOL": "makes new rows where labels mix",
    "MLRkNNOS": "makes new rows for each label",
    "MLROS": "repeats rows with rare labels",
    "LPROS": "repeats rare labelsets",
    "MLRUS": "drops rows with common labels",
    "LPRUS": "thins common labelsets",
    "MLUL": "drops the least useful rows",
    "MLeNN": "drops rows unlike their neighbours",
    "MLTL": "drops rows on the borders",
    "REMEDIAL": "parts rare labels from common ones",
}


@dataclass(frozen=True)
class Step:
    """The data after a step, and how it came about."""

    title: str
    code: str
    summaries: Summaries
    before: "Step | None" = None
    is_resampling: bool = False
    parts: Mapping[str, MLD] = field(default_factory=dict)  # of a split

    @property
    def mld(self) -> MLD:
        return self.summaries.mld

    @property
    def history(self) -> list["Step"]:
        return [*(self.before.history if self.before else ()), self]

    def script(self, *more: str) -> str:
        return "\n".join(["import pymldr", "", *(step.code for step in self.history), *more]) + "\n"


def call(function: str, *arguments: Any, **options: Any) -> str:
    """Every value is a literal, so no name from a file can become code."""
    return (
        f"{function}({', '.join([*map(repr, arguments), *(f'{name}={value!r}' for name, value in options.items())])})"
    )


def row_condition(
    having: Sequence[str], combine: str, lacking: Sequence[str], cardinality: Sequence[Any], scumble: Sequence[Any]
) -> str:
    """An expression for ``mld[...]``, or nothing. A range is its two ends, each a number or None."""

    def column(name: str) -> str:
        return f"`{name.replace('`', '``')}` == "

    parts = [f"{column(name)}1" for name in having]
    parts = [f"({' or '.join(parts)})"] if combine == "any" and len(parts) > 1 else parts
    parts += [f"{column(name)}0" for name in lacking]
    for name, ends in ((".labelcount", cardinality), (".SCUMBLE", scumble)):
        parts += [
            f"{name} {sign} {end!r}"
            for sign, end in zip((">=", "<="), ends, strict=True)
            if isinstance(end, int | float) and math.isfinite(end)
        ]
    return " and ".join(parts)


def filtered(step: Step, condition: str) -> Step:
    if not condition:
        raise ValueError("Choose a label or a bound to filter by.")
    if not len(mld := step.mld[condition]):
        raise ValueError("No row meets these conditions; loosen them.")
    return Step(
        f"Kept {len(mld):,} of {counted(len(step.mld), 'row')}", f"mld = mld[{condition!r}]", Summaries(mld), step
    )


def trimmed(step: Step, labels: Sequence[str], features: Sequence[str], least: Any) -> Step:
    chosen = {name: list(names) for name, names in (("labels", labels), ("features", features)) if names}
    mld, lines = step.mld.drop(**chosen), [f"mld = {call('mld.drop', **chosen)}"] * bool(chosen)
    if isinstance(least, int | float) and least > 0:
        mld = mld.select(labels=mld.labels["count"] >= least)
        lines.append(f"mld = mld.select(labels=mld.labels['count'] >= {least!r})")
    gone = {
        "label": len(step.mld.label_names) - len(mld.label_names),
        "feature": len(step.mld.feature_names) - len(mld.feature_names),
    }
    if not any(gone.values()):
        raise ValueError("That drops nothing; choose labels or features, or a larger number.")
    title = f"Dropped {' and '.join(counted(count, noun) for noun, count in gone.items() if count)}"
    return Step(title, "\n".join(lines), Summaries(mld), step)


def sampler_parameters(name: str) -> Mapping[str, Any]:
    return inspect.signature(getattr(resampling, {each: each for each in SAMPLERS}[name])).parameters


def resampled(step: Step, name: str, amount: float, seed: int) -> Step:
    options = {
        key: value for key, value in (("amount", amount), ("random_state", seed)) if key in sampler_parameters(name)
    }
    mld = getattr(resampling, name)(**options).resample(step.mld)
    code = f"mld = {call(f'pymldr.resampling.{name}', **options)}.resample(mld)"
    return Step(f"Resampled with {name}", code, Summaries(mld), step, is_resampling=True)


def split(step: Step, test_percent: float, method: Any, seed: int) -> Step:
    sizes, options = [(100 - test_percent) / 100, test_percent / 100], {"method": method, "random_state": seed}
    train, test = model_selection.split(step.mld, sizes, **options)
    code = f"train, test = {call('pymldr.model_selection.split', sizes, **options).replace('(', '(mld, ', 1)}"
    return Step(
        f"Split into {len(train):,} and {len(test):,} rows",
        code,
        step.summaries,
        step,
        parts={"train": train, "test": test},
    )


def latest_split(step: Step) -> Step | None:
    return next((each for each in step.history[::-1] if each.parts), None)


def continued(step: Step, part: str) -> Step:
    """With one of the parts that this step made."""
    return Step(f"Took the {part} part", f"mld = {part}", Summaries(step.parts[part]), step)
