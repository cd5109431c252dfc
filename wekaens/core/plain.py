"""A trained model as plain values, which calculator_model.js evaluates.

A model is a list of steps, and each step turns one row of numbers into another. NaN is missing.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from wekaens.base.errors import InputError
from wekaens.core.derived import Derived

Step = dict[str, Any]
# A leaf's values as a list; or a dict, which is a split or a linear leaf.
Node = Any
MISSING = "NaN"


def cell(place: int) -> str:
    return f"x[{place}]"


def formula(column: Derived, place: int) -> str:
    """`place` is that of its source in the row."""
    text = column.formula(cell(place)).replace("=", "==")
    # Weka's expressions pass a missing value on by themselves, and a comparison here would not.
    return f"ismissing({cell(place)}) ? NaN : {text}" if column.gap is None else text


def columns(formulas: Iterable[str]) -> Step:
    return {"columns": list(formulas)}


def each(expression: str) -> Step:
    """The same function of every value `v`. Or `softmax` or `normalise`, of them all."""
    return {"each": expression}


def layer(weights: Any, biases: Any) -> Step:
    """A row of weights for each output."""
    rows = [[float(weight) for weight in row] for row in weights]
    return {"layer": rows, "biases": [float(bias) for bias in biases]}


def trees(roots: Iterable[tuple[int, Node]], start: Sequence[float], scale: float = 1.0) -> Step:
    """A sum. Each tree adds its leaf's values, times `scale`, from the output that it names on."""
    return {"trees": list(roots), "start": [float(value) for value in start], "scale": scale}


def models(parts: Iterable[Sequence[Step]], joined: str) -> Step:
    """Models of the same row, whose outputs are `summed`, or set `beside` each other."""
    return {joined: list(parts)}


def split(
    place: int, rule: float | Sequence[int], children: Sequence[Node], shares: Sequence[float]
) -> Node:
    """A number up to `rule` goes to the first child, or `rule` gives each label's child.

    A missing value goes to every child, by its share.
    """
    # More digits would only fill the page. Of two shares, the first tells both.
    gap = [round(float(share), 12) for share in shares]
    children = [_shortened(child) for child in children]
    is_pair = len(gap) == 2 and any(gap)
    return {"at": place, "by": rule, "to": children, "gap": gap[0] if is_pair else gap}


def _shortened(node: Node) -> Node:
    return [float(f"{node[0]:.12g}")] if isinstance(node, list) and len(node) == 1 else node


def linear_leaf(constant: float, slopes: Mapping[int, float], if_missing: float = 0.0) -> Node:
    return {"constant": constant, "slopes": list(slopes.items()), "else": if_missing}


def untranslatable(name: str) -> InputError:
    return InputError(
        f"A calculator cannot hold {name}. It takes the methods auto, acossen, j48, random-forest "
        "and logistic, and the pool mixed, with no text column."
    )
