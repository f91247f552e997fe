"""Trajectory tracking beside acados and CasADi."""

import itertools
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench import installed
from bench.client import Client, Reply, expect
from bench.daemon import scratch_folder, serve
from bench.inputs.arrays import Floats, Random
from bench.inputs.driving import NOISE, PAPER_CONFIG, Course
from bench.load import CONNECTIONS, load_daemon
from bench.measure import Fixed, measure
from bench.report import Row, Side, compared
from bench.trials import nmpc

STEPS = 3000
CASES = 200
POSES = int(PAPER_CONFIG["horizon"]) + 1
SAME_COST = 1e-6  # times 1 + J, as casadi_nmpc.py takes it
SAME_CONTROLS = 1e-3  # m/s and rad/s
ACADOS, FATROP = "acados SQP, converged", "cold CasADi + fatrop solve"

Problem = tuple[Floats, Floats]  # a state and its reference


@dataclass(frozen=True)
class Loop:
    """The cost and mean error of a step, and each step's v, omega and pose after it."""

    side: Side
    trace: Floats


def our_loop(course: Course, noise: float, controller: str) -> Loop:
    with serve() as daemon:
        cost = measure(daemon, nmpc.simulate_course(course, STEPS, noise, controller=controller,
                                                    trace=False))
        traced = nmpc.simulate_course(course, STEPS, noise, controller=controller)
        trace = daemon.send(traced.request).json()["trace"]
    return Loop(Side(cost.cpu / STEPS, mean_error(cost.accuracy or 0)),
                np.column_stack([trace[name] for name in ("v", "omega", "x", "y", "theta")]))


def mean_error(metres: float) -> str:
    return f"{1000 * metres:.2f} mm off"


def compile_acados_driver(folder: Path) -> Path | None:
    if "ACADOS_SOURCE_DIR" not in os.environ:
        return None
    root = Path(os.environ["ACADOS_SOURCE_DIR"]).resolve()
    includes = [f"-I{root}/include/{name}" for name in ("", "blasfeo/include", "hpipm/include")]
    installed.run(["cc", "-O3", "-march=native", *includes, installed.DRIVERS / "acados_loop.c",
                   "-o", "acados_loop", f"-Wl,--disable-new-dtags,-rpath,{root}/lib",
                   f"-L{root}/lib", "-lacados", "-lhpipm", "-lblasfeo", "-lm"], folder)
    return folder / "acados_loop"


def acados_loop(driver: Path, course: Course, noise: Floats) -> Loop:
    """The fastest of the QP set-ups with which 99% of the steps converge."""
    reference = course.poses(0, STEPS + POSES)
    numbers = [STEPS, course.gain, *reference.ravel().tolist(), *noise.ravel().tolist()]
    loops = []
    for stages, warm in itertools.product((5, 2, 0), (0, 2)):
        output, _ = installed.run([driver, stages, warm], driver.parent,
                                  " ".join(map(str, numbers)))
        *lines, summary = output.splitlines()
        cpu, unconverged = map(float, summary.split())
        if unconverged <= STEPS / 100:
            trace = np.loadtxt(lines)
            errors = np.linalg.norm(trace[:, 2:4] - reference[1:STEPS + 1, :2], axis=1)
            loops.append(Loop(Side(cpu, mean_error(nmpc.tracking_error(errors.mean()))), trace))
    expect(loops, "acados did not converge")
    return min(loops, key=lambda loop: loop.side.cpu)


def fatrop_side(problems: list[Problem], costs: list[float]) -> tuple[Side, int] | None:
    """Also says how many of our costs it beat."""
    script = installed.peer_file("casadi_nmpc.py")
    if not script or not installed.python_runs("import casadi; assert casadi.has_nlpsol('fatrop')"):
        return None

    def solve_all(margin: float, *flags: str) -> tuple[float, int]:
        cases = [{"config": PAPER_CONFIG, "state": state.tolist(), "reference": reference.tolist(),
                  "rk4": {"cost": cost - margin * (1 + cost)}}
                 for (state, reference), cost in zip(problems, costs)]
        with scratch_folder() as folder:
            (folder / "cases.json").write_text(json.dumps(cases))
            median, reached = installed.run(
                [installed.PYTHON, script, "cases.json", "--solver", "fatrop", *flags], folder)
        return float(median.split()[-1]) / 1e6, int(reached.splitlines()[-1].split("/")[0])

    interpreted, beaten = solve_all(2 * SAME_COST)
    compiled, reached = solve_all(0, "--jit")
    return Side(min(interpreted, compiled), f"{reached}/{len(costs)} as good as ours"), beaten


class InTurn:
    """Sends different requests in turn, so that the processor cannot learn one."""

    def __init__(self, trials: list[Fixed]) -> None:
        self.trials = itertools.cycle(trials)

    def act(self, client: Client) -> Reply:
        self.last = next(self.trials)
        return self.last.act(client)

    def check(self, reply: Reply) -> float | None:
        return self.last.check(reply)


def tracking(random: Random) -> Iterator[Row]:
    course = Course.draw(random)
    exact, noisy = our_loop(course, 0, "rk4"), our_loop(course, NOISE, "rk4")
    default = our_loop(course, NOISE, "adaptive")
    exact_peer = noisy_peer = None
    with scratch_folder() as folder:
        if driver := compile_acados_driver(folder):
            loop = acados_loop(driver, course, np.zeros((STEPS, 3)))
            apart = np.abs(loop.trace[:, :2] - exact.trace[:, :2]).max()
            expect(apart < SAME_CONTROLS, f"acados' controls differ from ours by {apart:.1e}")
            exact_peer = Side(loop.side.cpu, f"{loop.side.accuracy}; controls within {apart:.0e}")
            noisy_peer = acados_loop(driver, course, random.normal(0, NOISE, (STEPS, 3))).side
    yield compared("Closed-loop step, `rk4`, no noise", exact.side, ACADOS, exact_peer, 20, 40)
    yield compared("Closed-loop step, `rk4`", noisy.side, ACADOS, noisy_peer, 20, 40)
    yield compared("Closed-loop step, `adaptive`", default.side, ACADOS, noisy_peer, 20, 40)

    problems = [((noisy.trace[step, 2:] + random.normal(0, NOISE, 3)).round(6),
                 course.poses(step + 1, POSES).round(6)) for step in range(CASES)]
    trials = [nmpc.solve_from(*problem) for problem in problems]
    with serve() as daemon:
        costs = [trial.check(daemon.send(trial.request)) or 0 for trial in trials]
        alone = measure(daemon, InTurn(trials), least=10 * CASES).cpu
        together = load_daemon(daemon, [trial.request for trial in trials], 2).cpu
    theirs, accuracy = None, f"{CASES}/{CASES} converged"
    if found := fatrop_side(problems, costs):
        theirs, beaten = found
        accuracy = f"{CASES - beaten}/{CASES} as good as the peer's"
    yield compared("Closed-loop step, `rk4`", noisy.side, FATROP, theirs, 80, 200)
    yield compared("Closed-loop step, `adaptive`", default.side, FATROP, theirs, 80, 200)
    for clients, cpu in (("one client", alone), (f"{CONNECTIONS} connections", together)):
        yield compared(f"`nmpc/solve` request, {clients}", Side(cpu, accuracy), FATROP, theirs,
                       8, 15)
