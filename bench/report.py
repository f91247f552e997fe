"""Rows of the Markdown tables, and the figures in them."""

from collections.abc import Callable
from dataclasses import dataclass

Row = list[str]
Unit = Callable[[float], str]

TARGET_COLUMNS = ["Figure", "Measured", "Target", "Verdict"]
PEER_COLUMNS = ["Work", "robosolve", "Its accuracy", "Peer", "Peer's CPU", "Peer's accuracy",
                "Ratio", "Must / aim", "Verdict"]


def markdown(row: Row) -> str:
    return "| " + " | ".join(row) + " |"


def digits(value: float) -> str:
    """Three significant digits, with no exponent."""
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{round(value, 4):.3g}"


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{digits(seconds)} s"
    return f"{digits(seconds * 1e3)} ms" if seconds >= 1e-3 else f"{digits(seconds * 1e6)} µs"


def megabytes(count: float) -> str:
    return f"{digits(count / 1e6)} MB"


def times(ratio: float) -> str:
    return f"{digits(ratio)}x"


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def at_most(figure: str, value: float, limit: float, unit: Unit = duration) -> Row:
    return [figure, unit(value), f"≤ {unit(limit)}", verdict(value <= limit)]


def at_least(figure: str, value: float, limit: float, unit: Unit = times) -> Row:
    return [figure, unit(value), f"≥ {unit(limit)}", verdict(value >= limit)]


def noted(figure: str, measured: str) -> Row:
    """A figure that has no target of its own."""
    return [figure, measured, "", ""]


@dataclass(frozen=True)
class Side:
    cpu: float  # seconds
    accuracy: str


def compared(work: str, ours: Side, peer: str, theirs: Side | None, must: float, aim: float) -> Row:
    start, goals = [work, duration(ours.cpu), ours.accuracy, peer], f"{must:g}x / {aim:g}x"
    if theirs is None:
        return [*start, "", "", "", goals, "not measured"]
    ratio = theirs.cpu / ours.cpu
    return [*start, duration(theirs.cpu), theirs.accuracy, times(ratio), goals,
            "aim met" if ratio >= aim else verdict(ratio >= must)]
