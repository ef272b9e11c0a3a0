"""api/openapi.yaml against the real service, on both backends."""

import jsonschema
import pytest

import api_description
import rivals as scene
from api_description import DOCUMENT, OPERATIONS

rivals, server = scene.rivals, scene.server

ABSENT = 999
SUGGEST_NOTHING = {"/api/v1/policy/diff", "/api/v1/session/end"}
TAKE_ANY_QUERY = ("/healthz", "/readyz", "/metrics", "/api/v1/session")
REFUSED = {"server": {"adoptProcess", "extendJob"},
           "kubernetes": {"submitJob", "tryJob", "readLog", "reloadPolicy"}}


def parts_of(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, (dict, list)):
        for child in value.values() if isinstance(value, dict) else value:
            yield from parts_of(child)


def test_the_description_is_whole_and_its_schemas_are_strict():
    for name, schema in DOCUMENT["components"]["schemas"].items():
        jsonschema.Draft202012Validator.check_schema(schema)
        for part in parts_of(schema):
            if "properties" in part:
                assert part["additionalProperties"] is False, name
                assert set(part.get("required", [])) <= set(part["properties"]), name
            for example in part.get("examples", []):
                api_description.validate(example, part)
    assert all(api_description.follow(part) for part in parts_of(DOCUMENT) if "$ref" in part)
    assert len({each.description["operationId"] for each in OPERATIONS}) == len(OPERATIONS)


@pytest.mark.parametrize("target, status, body", [
    ("/healthz", 200, b'{"status": "ok", "more": 1}'),
    ("/healthz", 200, b"{}"),
    ("/healthz", 404, b'{"error": "not-found", "message": ""}'),
    ("/api/v1/jobs/1", 404, b'{"error": "denied", "message": ""}'),
    ("/api/v1/undescribed", 200, b"{}"),
])
def test_an_answer_that_is_not_described_is_noticed(target, status, body):
    with pytest.raises(AssertionError, match="openapi.yaml"):
        api_description.check("GET", target, status, "application/json", body)


def test_every_route_is_described_and_answers_as_described(rivals):
    def ask(operation, target, caller, body):
        answer = rivals.call(operation.method, target, caller, body)
        api_description.check(operation.method, target, answer.status, answer.content_type,
                              answer.body)
        return answer

    operations = [each for each in OPERATIONS if each.exists_on(rivals.backend)]
    assert sorted(f"{route['method']} {route['path']}" for route in rivals.get("", rivals.victim)
                  ) == sorted(map(str, operations))
    assert (rivals.call("GET", "/api/v1/openapi.yaml", None).body
            == api_description.PATH.read_bytes())

    ids = [*rivals.own_jobs, *rivals.secret_jobs, ABSENT]
    # Reading comes first, and cancelling last, so that each meets jobs in every state.
    for operation in sorted(operations, key=lambda each: (each.method, "{id}" in each.path)):
        statuses = {ask(operation, target, caller, operation.example).status
                    for caller in (rivals.victim, rivals.admin)
                    for target in operation.targets(ids)}
        is_refused = operation.description["operationId"] in REFUSED[rivals.backend]
        if operation.description["operationId"] == "signIn":  # as the example's code is void
            assert statuses <= {400, 403}
            continue
        assert (400 if is_refused else 200) in statuses, operation

        path = operation.path.replace("{id}", str(ids[0]))
        for name, schema in operation.query_schemas.items():
            if schema.get("type") != "string" or "enum" in schema:
                answer = ask(operation, f"{path}?{name}=nonsense", rivals.admin, None)
                assert answer.status == 400, (operation, name)
        if operation.body_schema and not is_refused:
            fields = dict.fromkeys(operation.body_schema["properties"])
            caller = rivals.victim if path.endswith("/rerun") else rivals.admin
            answer = ask(operation, path, caller, {**fields, "z" * 20: 1})
            offered = answer.json()["message"].partition(f"field '{'z' * 20}'; choose from ")[2]
            assert answer.status == 400, answer
            assert bool(offered) != (operation.path in SUGGEST_NOTHING), answer
            assert set(offered.split(", ")) - {"", "…"} <= set(fields), operation
        if rivals.backend == "kubernetes":
            status = ask(operation, path, None, None).status
            assert status == (200 if operation.is_public else 401), operation


def test_each_route_takes_the_parameters_that_are_described_and_no_other(rivals):
    for operation in (each for each in OPERATIONS if each.exists_on(rivals.backend)):
        target = operation.path.replace("{id}", str(ABSENT)) + "?zzzz=1"
        answer = rivals.call(operation.method, target, rivals.admin, operation.example)
        api_description.check(operation.method, target, answer.status, answer.content_type,
                              answer.body)
        if operation.path.startswith(TAKE_ANY_QUERY):
            assert b"zzzz" not in answer.body, operation
            assert answer.status == 200 or operation.method == "POST", operation
            continue
        assert answer.status == 400, operation
        refusal, _, taken = answer.json()["message"].partition("; this route takes ")
        assert refusal == "unknown parameter 'zzzz'", operation
        assert sorted(taken.split(", ")) == sorted(operation.query_schemas or ["none"]), operation
