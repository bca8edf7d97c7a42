"""docs/api.md has every route, with its parameters and who may call it."""

import re
from pathlib import Path

from courselens.server.app import create_app
from courselens.server.rules import Rule
from tests.server.conftest import plain_settings

REFERENCE = (Path(__file__).parents[2] / "docs/api.md").read_text()
WHO = {Rule.ANYONE: "Anyone", Rule.MEMBER: "Members", Rule.LEARNER: "Learners", Rule.STAFF: "Staff"}


def quoted(text):
    return set(re.findall(r"`(\w+)`", text))


def documented():
    filters = quoted(re.search(r"The filters are (.*?)\. ", REFERENCE, re.DOTALL)[1])
    rows = re.findall(r"^\| `([A-Z]+ /\S+)` \|(.*?)\|.*\| (\w+) \|$", REFERENCE, re.MULTILINE)
    return {route: (quoted(names) | (filters if "filters" in names else set()), who) for route, names, who in rows}


def parameters(operation, schemas):
    names = {each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"}
    for form in operation.get("requestBody", {}).get("content", {}).values():
        names |= schemas[form["schema"]["$ref"].rpartition("/")[2]]["properties"].keys()
    return names


def test_the_reference_is_complete(tmp_path):
    app = create_app(plain_settings(tmp_path))
    description = app.openapi()
    served = {
        f"{method} {route.path}": (
            parameters(description["paths"][route.path][method.lower()], description["components"]["schemas"]),
            WHO[route.rule],
        )
        for route in app.routes
        if route.include_in_schema
        for method in route.methods
    }
    assert documented() == served
