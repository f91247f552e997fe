"""Weld beads."""

import numpy as np

from bench.client import CSV, Reply, Request, expect, post, post_file
from bench.daemon import Daemon
from bench.inputs.arrays import Floats, Random, csv_records, csv_table, rms
from bench.inputs.beads import INPUTS, OUTPUTS, beads, settings
from bench.measure import Fixed

MOST_RMSE = 0.45  # mm; the mean of the beads scores about 0.6


def predict_request(inputs: Floats, **fields: object) -> Request:
    return post("weld/predict", inputs=[dict(zip(INPUTS, row)) for row in inputs.tolist()],
                **fields)


def check_sizes(predictions: list[dict[str, str]], count: int) -> None:
    """Across these settings the measured beads are 6 to 13 mm wide and 2 to 4.5 mm high."""
    expect(len(predictions) == count, "predictions are missing")
    expect(all(6 < float(bead["width_mm"]) < 13 and 2 < float(bead["height_mm"]) < 4.5
               for bead in predictions), "a bead is unlike any measured")


def predict(_: Daemon, random: Random, count: int) -> Fixed:
    return Fixed(predict_request(settings(random, count)),
                 lambda reply: check_sizes(reply.json()["predictions"], count))


def predict_csv(_: Daemon, random: Random, count: int) -> Fixed:
    request = post_file("weld/predict", csv_table(INPUTS, settings(random, count)), CSV)
    return Fixed(request.with_header("Accept", CSV),
                 lambda reply: check_sizes(csv_records(reply.body), count))


def recommend(_: Daemon, random: Random, count: int) -> Fixed:
    target = {"width_mm": random.uniform(8.6, 9.4), "height_mm": random.uniform(2.8, 3)}

    def judge(reply: Reply) -> None:
        result = reply.json()
        expect(result["reachable"] and all(
            abs(candidate["predicted"][name] - size) <= result["tolerance"][name]
            for candidate in result["candidates"] for name, size in target.items()),
            "the bead was not reached")

    return Fixed(post("weld/recommend", target=target, count=count), judge)


def train_on(daemon: Daemon, rows: Floats, unseen: Floats, outputs: list[str],
             **fields: object) -> Fixed:
    """Its accuracy is the RMSE in mm on the unseen beads."""
    def judge(reply: Reply) -> float:
        answer = daemon.send(predict_request(unseen[:, :len(INPUTS)], model=reply.json()["model"]))
        sizes = [[bead[name] for name in outputs] for bead in answer.json()["predictions"]]
        error = rms(np.array(sizes) - unseen[:, [(INPUTS + OUTPUTS).index(n) for n in outputs]])
        expect(error < MOST_RMSE, f"the model is off by {error:.2f} mm")
        return error

    return Fixed(post_file("weld/train", csv_table(INPUTS + OUTPUTS, rows), CSV, name="beads",
                           outputs=outputs, **fields), judge)


def train(daemon: Daemon, random: Random, count: int) -> Fixed:
    return train_on(daemon, beads(random, count), beads(random, 200), OUTPUTS)
