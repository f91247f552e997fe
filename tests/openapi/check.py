"""Holds openapi.yaml against the real daemon. usage: check.py BUILD_FOLDER"""

import http.client
import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from schemas import (ROOT, SPEC, branches, places, probes, resolve, undocumented, validator,
                     with_defaults, with_value)

BUILD = Path(sys.argv.pop(1)).resolve()
OPERATIONS = [path for path, item in SPEC["paths"].items()
              if "requestBody" in item.get("post", {}) and "Workers" not in item["post"]["tags"]]
COMMON_FIELDS = set(SPEC["components"]["schemas"]["RunRequest"]["properties"])


def request_schema(path):
    return SPEC["paths"][path]["post"]["requestBody"]["content"]["application/json"]["schema"]


def example_requests(path):
    body = SPEC["paths"][path]["post"]["requestBody"]["content"]["application/json"]
    stem = path.removeprefix("/v1/").replace("/", "-")
    files = sorted(ROOT.glob(f"examples/{stem}.*json"))
    requests = [json.loads(file.read_text()) for file in files]
    return requests + [example["value"] for example in body["examples"].values()
                       if example["value"] not in requests]


def answer_of(reply):
    return {key: value for key, value in reply.items()
            if key not in ("run_id", "compute_us", "warnings", "model", "version")}


class Reference(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        folder = cls.enterClassContext(tempfile.TemporaryDirectory())
        daemon = cls.enterClassContext(subprocess.Popen(
            [BUILD / "robosolve", "serve", "--listen", "127.0.0.1:0", "--data", folder],
            stderr=subprocess.PIPE, text=True))
        cls.addClassCleanup(daemon.terminate)
        cls.address = next(line for line in daemon.stderr if "listening" in line).split("//")[1]
        cls.address = cls.address.strip()

    def conforms(self, value, schema):
        validator(schema).validate(value)
        self.assertEqual(sorted(set(undocumented(value, [schema]))), [])

    def call(self, method, route, body=None, headers=None, status=200, query="", **parameters):
        """Sends a request, and holds the reply against what the reference says of that route."""
        connection = http.client.HTTPConnection(self.address)
        self.addCleanup(connection.close)
        connection.request(method, route.format(**parameters) + query, body, headers or {})
        reply = connection.getresponse()
        content = reply.read()
        self.assertEqual(reply.status, status, content[:500])
        responses = SPEC["paths"][route][method.lower()]["responses"]
        described = resolve(responses.get(str(status)) or responses[f"{status // 100}XX"])
        if status == 204:
            return None
        media_type = reply.getheader("Content-Type").split(";")[0]
        self.assertIn(media_type, described["content"])
        if not media_type.endswith("json"):
            return content
        self.conforms(json.loads(content), described["content"][media_type]["schema"])
        return json.loads(content)

    def upload_examples(self):
        for collection, pattern, media_type in (("datasets", "*.csv", "text/csv"),
                                                ("robots", "*.urdf", "application/xml")):
            for file in (ROOT / "examples" / collection).glob(pattern):
                self.call("PUT", f"/v1/{collection}/{{name}}", file.read_bytes(),
                          {"Content-Type": media_type}, 201, name=file.stem)

    def test_it_lists_exactly_the_daemons_routes(self):
        served = subprocess.check_output(BUILD / "tests/openapi/routes", text=True).splitlines()
        listed = [f"{method.upper()} {path}" for path, item in SPEC["paths"].items()
                  for method in item if method != "parameters"]
        self.assertEqual(sorted(listed), sorted(served))

    def test_it_lists_exactly_the_fields_that_each_operation_takes(self):
        for path in OPERATIONS:
            with self.subTest(path):
                detail = self.call("POST", path, '{"?": 0}', status=422)["detail"]
                taken = set(re.sub(".*Known fields: ", "", detail).split()) | COMMON_FIELDS
                body = SPEC["paths"][path]["post"]["requestBody"]["content"]["application/json"]
                listed = {key for part in branches(body["schema"])
                          for key in part.get("properties", {})}
                self.assertEqual(listed, taken)

    def test_examples_and_their_replies_conform(self):
        self.upload_examples()
        for path in OPERATIONS:
            operation = SPEC["paths"][path]["post"]
            for request in example_requests(path):
                with self.subTest(path, request=str(request)[:80]):
                    self.conforms(request, request_schema(path))
                    reply = self.call("POST", path, json.dumps(request))
                    spelled_out = with_defaults(request, request_schema(path))
                    self.assertEqual(answer_of(self.call("POST", path, json.dumps(spelled_out))),
                                     answer_of(reply))
                    if not (run_id := reply["run_id"]):
                        continue  # a step that the disk held up
                    self.call("GET", "/v1/runs/{id}", id=run_id)
                    if "text/csv" in operation["responses"]["200"]["content"]:
                        table = self.call("GET", "/v1/runs/{id}/result", None,
                                          {"Accept": "text/csv"}, id=run_id)
                        self.assertIsInstance(table, bytes)

    def probe(self, path, request, place, value, allowed):
        """Another field may still rule an allowed value out, but its own range may not."""
        connection = http.client.HTTPConnection(self.address)
        brief = {"time_limit": 0.001, **request}
        connection.request("POST", path, json.dumps(with_value(brief, place, value)))
        problem = json.load(connection.getresponse())
        connection.close()
        field = "".join("[0]" if step == 0 else "." + step for step in place)[1:]
        if allowed:
            self.assertNotEqual(problem.get("status"), 500, problem)
            self.assertNotRegex(problem.get("detail", ""),
                                re.escape(field) + " must be a (whole )?number from")
        else:
            self.assertIn(problem.get("status"), (413, 422))
            self.assertNotIn("its time limit", problem["detail"])

    def test_each_documented_bound_is_the_daemons(self):
        self.upload_examples()
        for path in OPERATIONS:
            tried = set()
            for request in example_requests(path):
                for place, schema in places(request, request_schema(path)):
                    for value, allowed in probes(schema) if place not in tried else ():
                        with self.subTest(path, place=place, value=str(value)[:40]):
                            self.probe(path, request, place, value, allowed)
                    tried.add(place)

    def test_resource_replies_conform(self):
        self.upload_examples()
        for collection in ("robots", "trajectories", "maps", "datasets", "models"):
            route = f"/v1/{collection}/{{name}}"
            for listed in self.call("GET", f"/v1/{collection}")[collection]:
                with self.subTest(collection, name=listed["name"]):
                    self.call("GET", route, name=listed["name"])
                    source = self.call("GET", route + "/source", name=listed["name"])
                    if isinstance(source, dict):
                        upload = SPEC["paths"][route]["put"]["requestBody"]["content"]
                        self.conforms(source, upload["application/json"]["schema"])
                        self.call("PUT", route, json.dumps(source), status=201, name="copy")
                        self.call("PATCH", route, '{"shared": true}', name="copy")
                        self.call("DELETE", route, status=204, name="copy")

    def test_run_and_service_replies_conform(self):
        request = (ROOT / "examples/nmpc-solve.json").read_bytes()
        run_id = self.call("POST", "/v1/nmpc/solve", request, {"Prefer": "respond-async"},
                           202)["run_id"]
        for part in ("/events", "", "/request", "/result"):
            self.call("GET", "/v1/runs/{id}" + part, id=run_id)
        self.call("POST", "/v1/runs/{id}/replay", id=run_id)
        self.call("POST", "/v1/runs/{id}/cancel", status=409, id=run_id)
        self.call("PATCH", "/v1/runs/{id}", '{"shared": true}', id=run_id)
        self.call("GET", "/v1/runs", query="?limit=1")
        self.call("DELETE", "/v1/runs/{id}", status=204, id=run_id)
        self.call("DELETE", "/v1/runs", query="?status=failed")
        for route in ("/v1/me", "/healthz", "/readyz", "/metrics", "/"):
            self.call("GET", route)
        self.assertEqual(self.call("GET", "/openapi.yaml"), (ROOT / "openapi.yaml").read_bytes())

    def test_a_generated_client_completes_a_request(self):
        answer = subprocess.check_output(["npm", "run", "--silent", "client", "--",
                                          f"http://{self.address}"],
                                         cwd=Path(__file__).parent, text=True)
        self.assertEqual(answer.splitlines()[-1], "solved")


if __name__ == "__main__":
    unittest.main()
