"""Every command of release 0.1 takes the arguments that it took, with the same defaults, and requires no more."""

import argparse
from unittest.mock import patch

from django.core.management import BaseCommand, get_commands, load_command_class

from tests.compatibility.pins import as_json, assert_unbroken, frozen, losses, present_keys, recorded, sharedtask

SITE_COMMANDS = ["demo", "serve", "web", "worker", "adduser", "backup", "restore", "cleanfiles", "load", "dump"]
OTHER_COMMANDS = ["new", "download", "submit", "recompute", "score", "validate", "compare"]


def parser_behind_help(command):
    """The parser that answers `sharedtask COMMAND --help`, wherever it is defined."""
    if command in SITE_COMMANDS:
        return load_command_class(get_commands()[command], command).create_parser("sharedtask", command)
    with patch.object(argparse.ArgumentParser, "print_help", autospec=True) as print_help:
        assert sharedtask(*command.split(), "--help") == 0
    return print_help.call_args.args[0]


def describe_argument(action):
    facts = {}
    if not action.required:
        facts["optional"] = True
    if action.option_strings:
        facts["takes a value"] = action.nargs != 0
    if action.nargs in ("*", "+") or isinstance(action, argparse._AppendAction):
        facts["repeats"] = True
    if action.default is not None:
        facts["default"] = action.default
    if action.choices:
        facts["choices"] = present_keys(action.choices)
    return facts


def describe_command(command):
    """Flags by each of their spellings, and other arguments by their position. Django's own flags are left out."""
    ignored = {"-h", "--help"}
    if command in SITE_COMMANDS:
        ignored = set(BaseCommand().create_parser("sharedtask", command)._option_string_actions)
    parser = parser_behind_help(command)
    arguments = {}
    for position, action in enumerate(parser._get_positional_actions(), 1):
        arguments[f"argument {position}"] = describe_argument(action)
    for flag, action in parser._option_string_actions.items():
        if flag not in ignored:
            arguments[flag] = describe_argument(action)
    return as_json(arguments)


def new_requirements(then, now):
    for command, arguments in now.items():
        for name, facts in arguments.items():
            if name not in then[command]:
                if "optional" not in facts:
                    yield f"{command} now requires {name}"
            elif "choices" in facts and "choices" not in then[command][name]:
                yield f"{command} now limits the values of {name}"


def test_arguments_are_only_added_to(monkeypatch):
    monkeypatch.delenv("SHAREDTASK_SERVER", raising=False)
    commands = SITE_COMMANDS + OTHER_COMMANDS
    for format in frozen("format-examples.json"):
        commands += [f"score {format}", f"validate {format}", f"compare {format}"]
    now = {command: describe_command(command) for command in commands}

    # What every format shares is compared once, under the bare command.
    for command, arguments in now.items():
        verb, _, format = command.partition(" ")
        if format:
            now[command] = {name: facts for name, facts in arguments.items() if now[verb].get(name) != facts}
            assert now[verb].keys() <= arguments.keys()

    then = recorded("flags", now)
    assert_unbroken(new_requirements(then, now))
    for command, arguments in now.items():
        now[command] = now[command.split()[0]] | arguments
    assert_unbroken(losses(then, now))


def test_help_names_every_command(capsys):
    assert sharedtask("--help") == 0
    assert set(SITE_COMMANDS + OTHER_COMMANDS) <= set(capsys.readouterr().out.split())
    assert sharedtask("--version") == 0
    assert capsys.readouterr().out.startswith("sharedtask ")
