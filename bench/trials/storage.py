"""Uploads, listings and exports."""

from bench.client import CSV, Reply, encode, expect, get, put
from bench.daemon import Daemon
from bench.inputs.arms import DH_FIELDS, Arm
from bench.inputs.arrays import Random, csv_table
from bench.inputs.curls import RATE_HZ, Exercise, recording_csv
from bench.inputs.driving import winding_path
from bench.measure import Fixed
from bench.trials import ik, weld

XML = "application/xml"


def upload(resource: str, body: bytes, content_type: str, counted: str, count: int) -> Fixed:
    """The reply's member `counted` is `count`, or a list of that length."""
    def judge(reply: Reply) -> None:
        found = reply.json()[counted]
        expect((len(found) if isinstance(found, list) else found) == count, f"wrong {counted}")

    return Fixed(put(resource, body, content_type), judge)


def random_arm(random: Random, joints: int) -> Arm:
    return Arm("arm", random.uniform([0, -2, 0, 0, -3, 1], [0.3, 2, 0.3, 0, -1, 3], (joints, 6)))


def upload_urdf(_: Daemon, random: Random, joints: int) -> Fixed:
    return upload("robots/arm", random_arm(random, joints).urdf(), XML, "joints", joints)


def upload_dh(_: Daemon, random: Random, joints: int) -> Fixed:
    rows = [dict(zip(DH_FIELDS, row)) for row in random_arm(random, joints).dh.tolist()]
    return upload("robots/arm", encode({"dh": rows}), "application/json", "joints", joints)


def upload_path(_: Daemon, random: Random, points: int) -> Fixed:
    body = encode({"points": winding_path(random, points).tolist()})
    return upload("trajectories/path", body, "application/json", "point_count", points)


def upload_path_csv(_: Daemon, random: Random, points: int) -> Fixed:
    body = csv_table(["x", "y"], winding_path(random, points))
    return upload("trajectories/path", body, CSV, "point_count", points)


def upload_dataset(_: Daemon, random: Random, rows: int) -> Fixed:
    body = recording_csv(Exercise(random).recording(rows // RATE_HZ))
    return upload("datasets/curls", body, CSV, "rows", rows)


def export_dataset(daemon: Daemon, random: Random, rows: int) -> Fixed:
    stored = upload_dataset(daemon, random, rows).request
    daemon.send(stored)
    return Fixed(get(f"{stored.path}/source"),
                 lambda reply: expect(reply.body == stored.body, "the table changed"))


def export_model(daemon: Daemon, random: Random, beads: int) -> Fixed:
    daemon.send(weld.train(daemon, random, beads).request)
    return Fixed(get("/v1/models/beads"), lambda reply: expect(
        len(reply.json()["model"]["held_out"]["width_mm"]["measured"]) == beads, "beads are lost"))


def import_model(daemon: Daemon, random: Random, beads: int) -> Fixed:
    exported = daemon.send(export_model(daemon, random, beads).request)
    return Fixed(put("models/copy", bytes(exported.body)), lambda _: expect(
        daemon.send(get("/v1/models/copy")).json()["model"] == exported.json()["model"],
        "the model changed"))


def export_result(daemon: Daemon, random: Random, targets: int) -> Fixed:
    first = daemon.send(ik.batch(daemon, random, targets).request).json()
    return Fixed(get(f"/v1/runs/{first['run_id']}/result"), lambda reply: expect(
        reply.json()["results"] == first["results"], "the result changed"))


def newest_runs(count: int, query: str = "") -> Fixed:
    return Fixed(get(f"/v1/runs?limit={count}{query}"),
                 lambda reply: expect(len(reply.json()["runs"]) == count, "runs are missing"))


def list_runs(daemon: Daemon, random: Random, count: int) -> Fixed:
    for _ in range(count):
        daemon.send(weld.predict(daemon, random, 1).request)
    return newest_runs(count)


def list_robots(daemon: Daemon, random: Random, count: int) -> Fixed:
    for index in range(count):
        daemon.send(put(f"robots/arm_{index}", random_arm(random, 6).urdf(), XML))
    return Fixed(get("/v1/robots"), lambda reply: expect(
        sum(not robot["builtin"] for robot in reply.json()["robots"]) == count, "robots are lost"))
