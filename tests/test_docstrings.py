"""Every public function, class and method has a numpydoc docstring that fits its signature."""

import inspect
from dataclasses import fields, is_dataclass
from typing import get_type_hints

import pytest
from numpydoc.docscrape import NumpyDocString
from numpydoc.validate import validate

import imblogit

# These checks ask for optional sections, or for a summary that starts on the second line.
OPTIONAL = {"GL01", "ES01", "SA01", "EX01"}
FUNCTIONS = [
    member
    for module in (imblogit, imblogit.theory, imblogit.metrics)
    for member in (getattr(module, name) for name in module.__all__)
    if inspect.isfunction(member)
]
ESTIMATORS = [imblogit.MaxMarginClassifier, imblogit.RebalancedClassifier]


def is_ours(member):
    return getattr(member, "__module__", "").startswith("imblogit")


RESULTS = [kind for f in FUNCTIONS if is_ours(kind := get_type_hints(f)["return"])]
METHODS = {
    method
    for kind in ESTIMATORS + RESULTS
    for name, method in inspect.getmembers(kind, inspect.isfunction)
    if not name.startswith("_") and is_ours(method)
}


def full_name(member):
    return f"{member.__module__}.{member.__qualname__}"


def by_name(members):
    return pytest.mark.parametrize("member", sorted(members, key=full_name), ids=full_name)


@by_name([*FUNCTIONS, *ESTIMATORS, *METHODS, *(k for k in RESULTS if not is_dataclass(k))])
def test_parameters_and_returns_are_described(member):
    problems = validate(full_name(member))["errors"]
    assert [problem for problem in problems if problem[0] not in OPTIONAL] == []


@by_name(kind for kind in RESULTS if is_dataclass(kind))
def test_a_result_describes_its_attributes(member):
    entries = NumpyDocString(inspect.getdoc(member))["Attributes"]
    described = {name for entry in entries for name in entry.name.split(", ")}
    internal = {field.name for field in fields(member) if is_ours(field.type)}
    assert described == {field.name for field in fields(member)} - internal


@by_name(member for member in FUNCTIONS + ESTIMATORS if member is not imblogit.load)
def test_a_method_cites_its_source(member):
    assert NumpyDocString(inspect.getdoc(member))["References"]
