"""The reference names every command, flag and setting that there is, and no other."""

import re
from pathlib import Path

import click
import pytest

from courselens.cli.commands import app
from courselens.settings import NAMES

DOCS = Path(__file__).parents[2] / "docs"


def commands(group=app, path=()):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


COMMANDS = dict(commands())


def synopses():
    return (DOCS / "commands.md").read_text("utf-8").split("```")[1].split("\ncourselens ")[1:]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_is_listed_with_exactly_its_flags_and_its_help_explains_each(name):
    own = [synopsis for synopsis in synopses() if re.match(rf"{name}\b", synopsis)]
    options = [each for each in COMMANDS[name].params if isinstance(each, click.Option)]
    assert own and set(re.findall(r"--[a-z-]+", " ".join(own))) == {each.opts[0] for each in options}
    assert all(each.help for each in options) and not COMMANDS[name].get_short_help_str(62).endswith("...")


def test_no_other_command_is_listed():
    assert [synopsis for synopsis in synopses() if not synopsis.startswith(tuple(COMMANDS))] == []


def test_exactly_the_settings_are_listed():
    cells = re.findall(r"^\| (`.*?) \|", (DOCS / "settings.md").read_text("utf-8"), re.MULTILINE)
    listed = {name for cell in cells for name in re.findall(r"`(\w+)`", cell)}
    assert listed == {name for name in NAMES if not name.startswith(("source_s3", "library_s3"))}
