"""How a study's figures are written, on the page and in LaTeX."""

from core.evaluation.intervals import Estimate

NAMES = {"precision": "Precision", "recall": "Recall", "overall": "Overall", "fluent": "Fluent", "win": "Win rate"}
SHARES = ("fluent", "win")


def title(measure: str) -> str:
    return NAMES[measure] + ", %" * (measure in SHARES)


def written(estimate: Estimate, measure: str, sign: str = "") -> list[str]:
    """The value, then the interval's ends if it has them."""
    numbers = [number for number in vars(estimate).values() if number is not None]
    return [f"{100 * number:{sign}z.1f}" if measure in SHARES else f"{number:{sign}z.2f}" for number in numbers]


def coefficient(value: float | None) -> str:
    return "undefined" if value is None else f"{value:z.2f}"
