"""Rows of the Markdown tables, and the figures in them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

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


class Comparison(list[str]):
    """A row beside a peer, from the medians of one or more rounds."""

    def __init__(self, work: str, peer: str, rounds: list[tuple[Side, Side | None]], must: float,
                 aim: float) -> None:
        self.work, self.peer, self.rounds, self.must, self.aim = work, peer, rounds, must, aim
        ours, theirs = rounds[0]
        cells = [work, duration(median(side.cpu for side, _ in rounds)), ours.accuracy, peer]
        goals = f"{must:g}x / {aim:g}x"
        if theirs is None:
            super().__init__([*cells, "", "", "", goals, "not measured"])
            return
        ratios = [other.cpu / side.cpu for side, other in rounds if other]
        ratio = median(ratios)
        spread = f" ({digits(min(ratios))} to {digits(max(ratios))})" if len(ratios) > 1 else ""
        super().__init__([*cells, duration(median(other.cpu for _, other in rounds if other)),
                          theirs.accuracy, times(ratio) + spread, goals,
                          "aim met" if ratio >= aim else verdict(ratio >= must)])


def compared(work: str, ours: Side, peer: str, theirs: Side | None, must: float, aim: float) -> Row:
    return Comparison(work, peer, [(ours, theirs)], must, aim)


def merged(rows: Sequence[Row]) -> Row:
    """One row from the same row of several rounds."""
    first = rows[0]
    if not isinstance(first, Comparison):
        return first
    rounds = [pair for row in rows if isinstance(row, Comparison) for pair in row.rounds]
    return Comparison(first.work, first.peer, rounds, first.must, first.aim)
