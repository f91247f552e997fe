"""Walks the schemas in openapi.yaml."""

import copy
from pathlib import Path

import jsonschema
import yaml

ROOT = Path(__file__).resolve().parents[2]
SPEC = yaml.safe_load((ROOT / "openapi.yaml").read_text(encoding="utf-8"))
RESOLVER = jsonschema.RefResolver.from_schema(SPEC)


def resolve(node):
    """Follows references, and keeps what stands beside them."""
    if "$ref" not in node:
        return node
    beside = {key: value for key, value in node.items() if key != "$ref"}
    return {**resolve(RESOLVER.resolve(node["$ref"])[1]), **beside}


def validator(schema):
    return jsonschema.Draft202012Validator(schema, resolver=RESOLVER)


def branches(schema):
    """The schema, and all that it combines."""
    schema = resolve(schema)
    yield schema
    for word in ("allOf", "oneOf", "anyOf"):
        for part in schema.get(word, []):
            yield from branches(part)


def applicable(value, schema):
    """As branches, but only the alternatives that the value fits."""
    schema = resolve(schema)
    yield schema
    for part in schema.get("allOf", []):
        yield from applicable(value, part)
    for part in schema.get("oneOf", []) + schema.get("anyOf", []):
        if validator(part).is_valid(value):
            yield from applicable(value, part)


def members(value, schema):
    return [item for part in applicable(value, schema)
            for item in part.get("properties", {}).items()]


def item_schemas(value, schema):
    return [part["items"] for part in applicable(value, schema)
            if isinstance(part.get("items"), dict)]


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


def with_defaults(value, schema):
    """The value as a generated client sends it."""
    if isinstance(value, list):
        inner = item_schemas(value, schema)
        return [with_defaults(item, inner[0]) for item in value] if inner else value
    if not isinstance(value, dict):
        return value
    filled = dict(value)
    for key, member in members(value, schema):
        defaults = [part["default"] for part in branches(member) if "default" in part]
        if key in value:
            filled[key] = with_defaults(value[key], member)
        elif defaults:
            filled[key] = defaults[0]
    return filled


def places(value, schema, path=()):
    """Each path at which the value has, or could have, a member or an item, with its schema."""
    if path:
        yield path, schema
    if value is None and validator(schema).is_valid({}):
        value = {}
    if isinstance(value, dict):
        for key, member in members(value, schema):
            yield from places(value.get(key), member, (*path, key))
    elif isinstance(value, list) and value:
        for inner in item_schemas(value, schema):
            yield from places(value[0], inner, (*path, 0))


def probes(schema):
    """Values on and just past each bound, with whether the reference allows them."""
    for part in branches(schema):
        for word, outward in (("minimum", -1), ("maximum", 1)):
            if word in part:
                bound = part[word]
                step = max(1, abs(bound) // 10**9) if part.get("type") == "integer" \
                    else abs(bound) / 1000 or 1e-6
                yield bound, True
                yield bound + outward * step, False
            if (exclusive := "exclusive" + word.title()) in part:
                yield part[exclusive], False
        if part.get("minItems"):
            yield [0] * (part["minItems"] - 1), False
        if "maxItems" in part:
            yield [0] * (part["maxItems"] + 1), False


def with_value(request, path, value):
    changed = parent = copy.deepcopy(request)
    for step in path[:-1]:
        parent = parent[step] if step == 0 else parent.setdefault(step, {})
    parent[path[-1]] = value
    return changed
