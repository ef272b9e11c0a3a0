"""Reads api/openapi.yaml, and judges real answers by it."""

import functools
import itertools
import json
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import jsonschema
import yaml

PATH = Path(__file__).resolve().parent.parent / "api/openapi.yaml"
DOCUMENT = yaml.load(PATH.read_text(), yaml.CSafeLoader)


def follow(item):
    """What it refers to, if it does."""
    if "$ref" not in item:
        return item
    return functools.reduce(dict.get, item["$ref"].split("/")[1:], DOCUMENT)


def validate(value, schema):
    validator = jsonschema.Draft202012Validator({**schema, "components": DOCUMENT["components"]})
    fault = jsonschema.exceptions.best_match(validator.iter_errors(value))
    assert not fault, f"{PATH.name} doesn't allow this at {fault.json_path}: {fault.message}"


def choices_of(schema):
    if schema.get("type") == "boolean":
        return ["false", "true"]
    return schema.get("enum") or schema.get("examples")


@dataclass
class Operation:
    method: str
    path: str
    description: dict

    def __str__(self):
        return f"{self.method} {self.path}"

    def exists_on(self, backend):
        return backend in self.description.get("x-backends", [backend])

    @property
    def is_public(self):
        return self.description.get("security") == []

    @property
    def body_schema(self):
        body = self.description.get("requestBody")
        return body and follow(body["content"]["application/json"]["schema"])

    @property
    def example(self):
        return self.body_schema and self.body_schema["examples"][0]

    @property
    def query_schemas(self):
        return {parameter["name"]: follow(parameter["schema"])
                for parameter in map(follow, self.description.get("parameters", []))
                if parameter["in"] == "query"}

    def targets(self, ids, filters=None):
        """For each id, with every combination of its choices and one or none of the filters."""
        schemas = self.query_schemas
        start = {"after": 0} if schemas.get("after", {}).get("type") == "integer" else {}
        choices = {name: choices_of(each) for name, each in schemas.items() if choices_of(each)}
        narrowings = [{}] + [{name: value} for name, value in (filters or {}).items()
                             if name in schemas]
        paths = dict.fromkeys(self.path.replace("{id}", str(number)) for number in ids)
        for path, narrowing, *values in itertools.product(paths, narrowings, *choices.values()):
            query = urlencode({**start, **narrowing, **dict(zip(choices, values))})
            yield f"{path}?{query}" if query else path


OPERATIONS = [Operation(method.upper(), path, description)
              for path, item in DOCUMENT["paths"].items()
              for method, description in item.items() if method != "parameters"]


def find_response(method, target, status):
    path = re.sub(r"/\d+(?=/|$)", "/{id}", target.partition("?")[0])
    found = [each for each in OPERATIONS if (each.method, each.path) == (method, path)]
    if not found:
        assert status in (404, 503), f"{PATH.name} lacks {method} {path}"
        return DOCUMENT["components"]["responses"]["NotFound" if status == 404 else "Unavailable"]
    responses = found[0].description["responses"]
    assert str(status) in responses, f"{PATH.name} has no status {status} for {found[0]}"
    return follow(responses[str(status)])


@functools.lru_cache(maxsize=64)  # tests poll
def check(method, target, status, content_type, body):
    content = find_response(method, target, status)["content"]
    media = content_type.partition(";")[0]
    assert media in content, f"{PATH.name} has no {media} for {method} {target}"
    if "schema" in content[media]:
        validate(json.loads(body), content[media]["schema"])
    if "x-data" in content[media]:
        for data in re.findall(rb"^id: \d+\ndata: (.*)", body, re.MULTILINE):
            validate(json.loads(data), content[media]["x-data"])


def check_response(method, target, response, body):
    """One from http.client. What the HTTP server itself refuses is not the API's."""
    content_type = response.getheader("Content-Type", "text/html")
    if response.status == 200 or not content_type.startswith("text/html"):
        check(method, target, response.status, content_type, body)
