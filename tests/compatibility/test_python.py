"""Python that was written against release 0.1 still imports, runs and gives the same results."""

import dataclasses
import inspect
from importlib import import_module
from operator import attrgetter

import pytest

import scoring
from tests.compatibility.pins import (
    RELEASE,
    ROOT,
    assert_as_recorded,
    assert_unbroken,
    frozen,
    losses,
    present_keys,
    recorded,
)

MODULES = frozen("modules.json")
DOCUMENTED_MODULES = ["scoring", "scoring.matching", "scoring.contract"]
# Programs are handed these, and never construct them.
MADE_BY_THE_ENGINE = {"Gold", "Texts", "Reading"}
POSITIONAL = {"POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD"}
VARIADIC = {"VAR_POSITIONAL", "VAR_KEYWORD"}


def describe_parameters(function):
    """Each parameter's kind, position and default, by its name."""
    parameters = {}
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        kind = parameter.kind.name
        if kind in VARIADIC:
            parameters[kind] = {}
            continue
        facts = {}
        if kind in POSITIONAL:
            facts["position"] = position
        if kind != "POSITIONAL_ONLY":
            facts["by keyword"] = True
        if parameter.default is not parameter.empty:
            facts["default"] = repr(parameter.default)
        parameters[parameter.name] = facts
    return parameters


def describe_class(name, cls):
    """The class, its fields and its public members, by their dotted names."""
    is_exception = issubclass(cls, Exception)
    bases = [base.__name__ for base in cls.__mro__[1:] if base.__name__ in MODULES["scoring"]]
    bases += [base.__name__ for base in (tuple, Exception, ValueError) if issubclass(cls, base)]
    described = {name: {"bases": present_keys(bases)}}
    described[name]["abstract"] = present_keys(sorted(getattr(cls, "__abstractmethods__", ())))
    has_constructor = not is_exception or inspect.isfunction(cls.__init__)
    if has_constructor and cls.__name__ not in MADE_BY_THE_ENGINE:
        described[name]["parameters"] = describe_parameters(cls)
    if dataclasses.is_dataclass(cls):
        for field in dataclasses.fields(cls):
            if not field.name.startswith("_"):
                described[f"{name}.{field.name}"] = {}
    for member in dir(cls):
        is_inherited = hasattr(tuple, member) or hasattr(Exception, member)
        if member.startswith(("_", "test_")) or is_inherited:
            continue
        value = getattr(cls, member)
        described[f"{name}.{member}"] = {}
        if inspect.isfunction(value) or inspect.ismethod(value):
            described[f"{name}.{member}"] = {"parameters": describe_parameters(value)}
    return described


def describe_interface():
    described = {}
    for path in DOCUMENTED_MODULES:
        for name in MODULES[path]:
            value = getattr(import_module(path), name)
            if inspect.isclass(value):
                described |= describe_class(f"{path}.{name}", value)
            elif inspect.isfunction(value):
                described[f"{path}.{name}"] = {"parameters": describe_parameters(value)}
    return described


def new_requirements(then, now):
    """Yield a line for each argument that callers, and each method that subclasses, would now have to supply."""
    for name in sorted(then.keys() & now.keys()):
        for method in now[name].get("abstract", {}):
            if method not in then[name].get("abstract", {}):
                yield f"{name} now requires the method {method}"
        if "parameters" not in then[name]:
            continue
        for parameter, facts in now[name].get("parameters", {}).items():
            is_optional = parameter in VARIADIC or "default" in facts
            if parameter not in then[name]["parameters"] and not is_optional:
                yield f"{name} now requires the argument {parameter}"


@pytest.mark.parametrize("path", MODULES)
def test_a_module_path_imports_and_has_its_names(path):
    module = import_module(path)
    if path != "scoring":
        assert attrgetter(path.removeprefix("scoring."))(scoring) is module
    for name in MODULES[path]:
        assert hasattr(module, name), f"{path}.{name} is gone"
        if name in MODULES["scoring"]:
            assert getattr(module, name) is getattr(scoring, name)


def test_a_star_import_gives_every_name():
    assert set(MODULES["scoring"]) <= set(scoring.__all__)


def test_signatures_members_and_fields_are_only_added_to():
    now = describe_interface()
    then = recorded("python", now)
    assert_unbroken(new_requirements(then, now))
    for facts in then.values():
        facts.pop("abstract", None)  # A method may stop being abstract.
    assert_unbroken(losses(then, now))


def test_formats_keep_their_options_and_signatures():
    formats = {}
    for name in frozen("format-examples.json"):
        format = scoring.get_format(name)
        assert isinstance(format, scoring.available_formats()[name])
        assert format.title and format.guide
        members = ["options", "run_kind", "flags", "signature", "metric_name", "has_spans"]
        formats[name] = {member: getattr(format, member) for member in members}
        formats[name]["answer_kinds"] = present_keys(sorted(format.answer_kinds))
    assert_as_recorded("formats", formats)


def test_the_examples_of_the_manual_give_the_same_results(monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec((RELEASE / "python-examples.py.txt").read_text(encoding="utf-8"), names)

    result, comparison, counts = names["result"], names["comparison"], names["counts"]
    tables = {table.name: table for table in scoring.breakdowns(list(counts.values()))}
    frames = {
        "Score.table": result.table(),
        "Score.document_table": result.document_table(),
        "Check.table": names["check"].table(),
        "Comparison.table": comparison.table(),
        "Comparison.pair_table": comparison.pair_table(),
        "Table.as_frame": next(iter(tables.values())).as_frame(),
    }
    hardest_name, hardest_metrics = scoring.hardest_documents(counts["weak"])[0]
    difference = scoring.label_differences(counts["strong"], counts["weak"])[0]
    results = {
        "score": result.as_dict(),
        "check": names["check"].as_dict(),
        "comparison": comparison.as_dict(),
        "tables": {name: table.as_dict() for name, table in tables.items()},
        "columns": {name: present_keys(frame.columns) for name, frame in frames.items()},
        "hardest document": [hardest_name, hardest_metrics.errors],
        "largest difference": [difference.label, difference.contribution],
        "alignment": names["alignment"].as_dict(),
        "first document": [names["name"], names["text_hash"], sorted(names["kinds"])],
        "released": " ".join(sorted(names["released"])),
        "gold": [names["loaded"].format.name, names["texts"].format.name, names["loaded"].problems],
    }
    assert_as_recorded("python-examples", results)


def test_counts_that_a_program_stored_still_load():
    data = ROOT / "tests/data/i2b2-invented"
    counts = scoring.score("i2b2-concepts", data / "gold", data / "run").counts
    stored = scoring.Counts.from_json(recorded("counts", counts.to_json()))
    assert stored.by_label() == counts.by_label()
    assert stored.by_document("inexact") == counts.by_document("inexact")


def test_errors_keep_their_classes_and_problems(tmp_path):
    with pytest.raises(scoring.UsageError):
        scoring.get_format("no-such-format")
    with pytest.raises(scoring.InputError) as raised:
        scoring.load_gold("brat-events", tmp_path)
    assert raised.value.problems[0].severity == "error"
