"""Runs the chosen sections and prints their tables as Markdown."""

import argparse
import os
import re
import secrets
import subprocess
import sys
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.client import Failure
from bench.daemon import EXECUTABLE
from bench.inputs.arrays import Random
from bench.report import PEER_COLUMNS, TARGET_COLUMNS, Row, markdown, merged
from bench.sections import (batches, control, navigation, operations, pressure, service, tables,
                            training, versus_http, versus_ik, versus_learning, versus_motion,
                            versus_nmpc, welding)

Part = Callable[[Random], Iterator[Row]]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Row
    sections: dict[str, Sequence[Part]]


TABLES = {
    "peers": Table("Beside the peers", PEER_COLUMNS, {
        "nmpc-peers": [versus_nmpc.tracking],
        "ik-peers": [versus_ik.kinematics],
        "motion-peers": [versus_motion.planning],
        "http-peers": [versus_http.smallest_request],
        "weld-peers": [versus_learning.weld_training, versus_learning.weld_auto],
        "exercise-peers": [versus_learning.exercise_form, versus_learning.exercise_minirocket]}),
    "targets": Table("Targets", TARGET_COLUMNS, {
        "control": control.PARTS, "navigation": navigation.PARTS,
        "batches": batches.PARTS, "training": training.PARTS,
        "tables": [tables.growth],
        "welding": [welding.programs],
        "pressure": pressure.PARTS, "service": service.PARTS, "scale": service.SLOW_PARTS}),
    "operations": Table("Every operation", [*operations.COLUMNS, operations.ASYNC_COLUMN], {
        "nmpc": operations.NMPC, "ik": operations.IK, "weld": operations.WELD,
        "exercise": operations.EXERCISE, "follow": operations.FOLLOW}),
    "resources": Table("Uploads, listings and exports", operations.COLUMNS, {
        "storage": operations.STORAGE}),
}
SECTIONS = [name for table in TABLES.values() for name in table.sections]
SLOW_SECTION = "scale"


def read_arguments() -> tuple[set[str], int, int]:
    """The sections to run, the seed, and the rounds beside each peer."""
    parser = argparse.ArgumentParser(
        prog="./run bench", description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="tables, and their sections:\n" + "\n".join(
            f"  {name:12}{' '.join(table.sections)}" for name, table in TABLES.items()))
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help=f"a table or a section (all but {SLOW_SECTION})")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(1_000_000),
                        help="repeats the inputs of an earlier run")
    parser.add_argument("--rounds", type=int, default=5, choices=range(1, 100), metavar="N",
                        help="times to alternate with each peer (5)")
    parser.add_argument("--full", action="store_true",
                        help=f"adds {SLOW_SECTION}: a million requests and ten million runs")
    arguments = parser.parse_args()
    if arguments.seed < 0:
        parser.error("the seed cannot be negative")
    chosen = {SLOW_SECTION} if arguments.full else set()
    for name in arguments.names or TABLES:
        if name in TABLES:
            chosen |= TABLES[name].sections.keys() - {SLOW_SECTION}
        elif name in SECTIONS:
            chosen.add(name)
        else:
            parser.error(f"{name} is not one of {', '.join([*TABLES, *SECTIONS])}")
    return chosen, arguments.seed, arguments.rounds


def conditions(seed: int) -> str:
    version = subprocess.check_output([EXECUTABLE, "--version"], text=True).strip()
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (f"{version}, seed {seed}, {len(os.sched_getaffinity(0))} cores of "
            f"{model[1] if model else os.uname().machine}, "
            f"load average {os.getloadavg()[0]:.1f} at the start.")


def print_table(table: Table, chosen: set[str], seed: int, rounds: int) -> bool:
    """Returns whether every answer was right."""
    parts = [(f"{name} {index + 1}", part) for name, section in table.sections.items()
             if name in chosen for index, part in enumerate(section)]
    if parts:
        print(f"\n### {table.title}\n\n{markdown(table.columns)}\n{'|---' * len(table.columns)}|")
    right = True
    for name, part in parts:
        try:
            # A part's inputs do not depend on which others run.
            runs = [list(part(np.random.default_rng([seed, zlib.crc32(name.encode())])))
                    for _ in range(rounds if table.columns == PEER_COLUMNS else 1)]
            for rows in zip(*runs):
                print(markdown(merged(rows)), flush=True)
        except Failure as failure:
            right = False
            print(markdown([f"**failed**: {name}", *[""] * (len(table.columns) - 1)]), flush=True)
            print(f"{name}: {failure}", file=sys.stderr)
    return right


def main() -> int:
    chosen, seed, rounds = read_arguments()
    start = time.monotonic()
    print(conditions(seed))
    right = [print_table(table, chosen, seed, rounds) for table in TABLES.values()]
    print(f"\nThe run took {time.monotonic() - start:.0f} s.", file=sys.stderr)
    return 0 if all(right) else 1


if __name__ == "__main__":
    sys.exit(main())
