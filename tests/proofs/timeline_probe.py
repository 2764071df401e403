"""Tries each of the timeline's claims on the Ray that is installed, and prints the untrue ones."""

import importlib
import inspect
import json
import os
import sys
from collections import Counter


class CannotTry(Exception):
    """It needs a package that is not installed, or a wrapper hides its signature."""


def load(module):
    try:
        return importlib.import_module(module)
    except ImportError as error:
        if (error.name or "").startswith("ray.") and f"{module}.".startswith(f"{error.name}."):
            raise
        raise CannotTry from error
    except NameError as error:  # Ray 2.7's way to miss Hugging Face's packages.
        raise CannotTry from error


def find(dotted):
    parts = dotted.split(".")
    found = load(parts[0])
    for length, part in enumerate(parts[1:], 2):
        if part.endswith("()"):
            function = inspect.unwrap(getattr(found, part[:-2]))
            found = inspect.signature(function).return_annotation
        elif hasattr(found, part) or not hasattr(found, "__path__"):
            found = getattr(found, part)
        else:
            found = load(".".join(parts[:length]))
    return found


def raises(error, action):
    try:
        action()
    except error:
        return True
    return False


def call(function, **keywords):
    """With None for each required parameter; a trainer gets a function."""
    parameters = inspect.signature(function).parameters.values()
    named = (p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY))
    required = {p.name: None for p in named if p.default is p.empty}
    if "train_loop_per_worker" in required:
        required["train_loop_per_worker"] = lambda: None
        required["scaling_config"] = find("ray.train.ScalingConfig")()
    if inspect.isabstract(function):
        function = type("Concrete", (function,), dict.fromkeys(function.__abstractmethods__))
    return function(**required | keywords)


def call_raises(name):
    function = find(name)
    # Without a function, a booster's trainer asks for its datasets before anything else.
    is_trainer = "train_loop_per_worker" in inspect.signature(function).parameters
    keywords = {"train_loop_per_worker": lambda: None} if is_trainer else {}
    return raises(DeprecationWarning, lambda: call(function, **keywords))


def rejects(name, keyword):
    value = type("Noop", (find("ray.data.Preprocessor"),), {})() if keyword == "preprocessor" else 1
    try:
        return raises(DeprecationWarning, lambda: call(find(name), **{keyword: value}))
    except KeyError as error:  # A trainer that first asks for its datasets.
        raise CannotTry from error


def has_signature(name, arity, keywords):
    """Ray must take no more than the timeline says, or a good call would be reported."""
    parameters = inspect.signature(find(name)).parameters.values()
    if [p.name for p in parameters] == ["args", "kwargs"]:
        raise CannotTry
    positional = sum(p.kind is p.POSITIONAL_OR_KEYWORD for p in parameters)
    return positional <= arity and sorted(p.name for p in parameters) == keywords


def loads_no_more(module, among, predicted):
    """In a child, since this process must not have imported any of Ray's libraries yet."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    status = 1
    try:
        load(module)
        status = len(sys.modules.keys() & set(among) - set(predicted)) > 0
    finally:
        os._exit(status)


CHECKS = {
    "loads no more": loads_no_more,
    "imports": lambda module: bool(load(module)),
    "is no module": lambda module: raises(ModuleNotFoundError, lambda: load(module)),
    "import raises": lambda module: raises(DeprecationWarning, lambda: load(module)),
    "has": lambda owner, name: hasattr(load(owner), name),
    "lacks": lambda owner, name: not hasattr(find(owner), name),
    "call raises": call_raises,
    "rejects": rejects,
    "has signature": has_signature,
}

for heavy in ("ray", "pandas", "torch"):
    load(heavy)
untrue, tried = [], Counter()
with open("claims.json") as file:
    for kind, *about in json.load(file):
        try:
            if not CHECKS[kind](*about):
                untrue.append((kind, *about[:2]))
            tried[kind] += 1
        except (CannotTry, ModuleNotFoundError) as error:
            if (getattr(error, "name", None) or "").startswith("ray."):
                untrue.append((kind, *about[:2], repr(error)))
            tried["not tried"] += 1
        except Exception as error:
            untrue.append((kind, *about[:2], repr(error)[:200]))
print("untrue:", untrue)
print("tried:", dict(tried))
