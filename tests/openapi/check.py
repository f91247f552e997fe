"""Holds openapi.yaml against the real daemon. usage: check.py BUILD_FOLDER"""

import http.client
import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import jsonschema
import yaml

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv.pop(1)).resolve()
SPEC = yaml.safe_load((ROOT / "openapi.yaml").read_text(encoding="utf-8"))
RESOLVER = jsonschema.RefResolver.from_schema(SPEC)
OPERATIONS = [path for path, item in SPEC["paths"].items()
              if "requestBody" in item.get("post", {}) and "Workers" not in item["post"]["tags"]]
COMMON_FIELDS = set(SPEC["components"]["schemas"]["RunRequest"]["properties"])


def resolve(node):
    return resolve(RESOLVER.resolve(node["$ref"])[1]) if "$ref" in node else node


def branches(schema):
    """The schema, and all that it combines."""
    schema = resolve(schema)
    yield schema
    for word in ("allOf", "oneOf", "anyOf"):
        for part in schema.get(word, []):
            yield from branches(part)


def undocumented(value, schemas, path=""):
    parts = [part for schema in schemas for part in branches(schema)]
    if isinstance(value, list):
        inner = [part["items"] for part in parts if isinstance(part.get("items"), dict)]
        for item in value[:20] if inner else []:
            yield from undocumented(item, inner, path + "[]")
    elif isinstance(value, dict):
        others = list(filter(None, (part.get("additionalProperties") for part in parts)))
        for key, member in value.items():
            named = [part["properties"][key] for part in parts if key in part.get("properties", {})]
            if not named and not others:
                yield f"{path}.{key}"
            elif named or True not in others:
                yield from undocumented(member, named or others, f"{path}.{key}")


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
        jsonschema.Draft202012Validator(schema, resolver=RESOLVER).validate(value)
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
            body = operation["requestBody"]["content"]["application/json"]
            stem = path.removeprefix("/v1/").replace("/", "-")
            requests = [json.loads(file.read_text())
                        for file in ROOT.glob(f"examples/{stem}.*json")]
            requests += [example["value"] for example in body["examples"].values()
                         if example["value"] not in requests]
            for request in requests:
                with self.subTest(path, request=str(request)[:80]):
                    self.conforms(request, body["schema"])
                    run_id = self.call("POST", path, json.dumps(request))["run_id"]
                    self.call("GET", "/v1/runs/{id}", id=run_id)
                    if "text/csv" in operation["responses"]["200"]["content"]:
                        table = self.call("GET", "/v1/runs/{id}/result", None,
                                          {"Accept": "text/csv"}, id=run_id)
                        self.assertIsInstance(table, bytes)

    def test_resource_replies_conform(self):
        self.upload_examples()
        for collection in ("robots", "trajectories", "datasets", "models"):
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
