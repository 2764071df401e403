"""One reader for each format of pin file. What a reader cannot make out, it passes over."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from raylint.project.pins.requirements import (
    ARCHIVE,
    READ_PACKAGES,
    Mention,
    Wanted,
    conda_requirement,
    constraint,
    installed,
    overridden,
    pip_requirement,
)
from raylint.project.toml import parse_toml

# Most runs need few of these patterns, so each is compiled only when it is first used.
_PACKAGES = "|".join(READ_PACKAGES)
_COMMENT = r"(?<!\S)#.*"
_REQUIREMENT_LINE = r"(?m)^[ \t]*([A-Za-z].*)"
_LOCKED = rf'name = "({_PACKAGES})"\s+version = "([^"\n]+)"'
_PIPENV_LOCKED = rf'"({_PACKAGES})":\s*\{{[^{{}}]*"version":\s*"([^"\n]+)"'
_PYTHON_RANGE = r"""(?:requires-python|python_requires)[ \t]*=[ \t]*["']?([<>=~!][^"'\n]*)["']?"""
_LIST_OR_STRING = r"""["']?(?<![\w-])([\w-]+)["']?[ \t]*[=:][ \t]*[\[(]|"([^"\n]*)"|'([^'\n]*)'"""
_CONFIG_KEY = r"(?m)^(?:([\w.-]+)[ \t]*=(?!=))?[ \t]*(.*)"
_LIST_ITEM = r"""(?m)^[ \t]*-[ \t]+["']?([^"'\n]+)"""
_FLOW_LIST = r"(?:pip|packages|dependencies):[ \t]*\[((?:[^\[\]]|\[[^\[\]]*\])*)\]"
_FLOW_ITEM = r"""(?<=")\w[^"\n]*(?=")|(?<=')\w[^'\n]*(?=')|\w[^,\n]*"""
# A Helm chart's values give the tag under a key of its own.
_RAY_IMAGE = (
    r"""ray(?<![\w.-]ray)(?:-ml|-llm)?(?::|["']?\s+tag:[ \t]*["']?)"""
    r"(\d{1,2}\.\d{1,3}\.\d{1,2})(?!\d|\.\d{1,5}\b)([\w.-]*)"
)
_PYTHON_IMAGE = r"(?<![\w.-])python:(3\.\d+(?:\.\d+)?)"
_DECLARATION = r"(?mi)^[ \t]*(?:ARG|ENV)[ \t]+((?:\\[ \t]*\n|.)*)"
_ASSIGNMENT = r"""(?<!\S)(\w+)=["']?([^\s"'\\]+)|\A(\w+)[ \t]+["']?([^\s"'\\=]+)["']?[ \t]*\Z"""
_BLANKS_AFTER_BACKSLASH = r"\\(?:[ \t]*\n){2,}"
_EXEC_FORM = r"(?mi)^([ \t]*RUN[ \t]+)\[((?:\\[ \t]*\n|.)*)\]"
_VARIABLE = r"\$\{(\w+)(?::-([^\s{}]*))?\}|\$(\w+)"
_LONGEST_VALUE = 500


def without_comments(text: str) -> str:
    """Of the same length, so that offsets carry over."""
    return re.sub(_COMMENT, lambda comment: " " * len(comment[0]), text)


def _at(wanted: Wanted | None, start: int, end: int, group: str = "") -> list[Mention]:
    return [Mention(*wanted, start, end, group)] if wanted else []


def _python_ranges(text: str) -> Iterator[Mention]:
    for match in re.finditer(_PYTHON_RANGE, text):
        yield from _at(constraint("python", match[1]), *match.span())


def read_requirements(text: str) -> Iterator[Mention]:
    for line in re.finditer(_REQUIREMENT_LINE, text):
        written = line[1].partition(" --")[0].rstrip(" \t\\")
        # `conda list --export` writes a file of this name too.
        wanted = conda_requirement(written)
        yield from _at(wanted, line.start(1), line.start(1) + len(written))


def read_lock(text: str) -> Iterator[Mention]:
    """Searched rather than parsed, since a lock file can run to megabytes."""
    entries = [*re.finditer(_LOCKED, text)] or [*re.finditer(_PIPENV_LOCKED, text)]
    for match in entries or ARCHIVE.finditer(text):
        yield from _at(constraint(match[1], match[2]), *match.span())
    yield from _python_ranges(text.partition("\n[")[0])


def read_python_version(text: str) -> Iterator[Mention]:
    if match := re.match(r"\s*((?:cpython[-@])?(\d+\.\d+(?:\.\d+)?))", text):
        yield from _at(constraint("python", match[2], is_prefix=True), *match.span(1))


def read_toml(text: str) -> Iterator[Mention]:
    """A pyproject.toml, a Pipfile, or the metadata block of a script."""
    try:
        document = parse_toml(text)
    except ValueError:
        return
    text = without_comments(text)
    yield from _python_ranges(text)
    project, tool = _table(document, "project"), _table(document, "tool")
    uv = _table(tool, "uv")
    lists = [
        ("", document.get("dependencies")),
        ("", project.get("dependencies")),
        ("", uv.get("constraint-dependencies")),
        ("dev", uv.get("dev-dependencies")),
        *_table(project, "optional-dependencies").items(),
        *_table(document, "dependency-groups").items(),
    ]
    overrides = [*_listed(uv.get("override-dependencies"), "", text)]
    yield from overrides
    replaced = {each.package for each in overrides}
    for group, items in lists:
        yield from (each for each in _listed(items, group, text) if each.package not in replaced)
    poetry = _table(tool, "poetry")
    groups = _table(poetry, "group")
    tables = [
        ("", _table(poetry, "dependencies")),
        ("", _table(document, "packages")),
        *((name, _table(_table(groups, name), "dependencies")) for name in groups),
    ]
    for group, table in tables:
        for name, entry in table.items():
            for each in entry if isinstance(entry, list) else [entry]:
                versions = each.get("version") if isinstance(each, dict) else each
                if isinstance(versions, str) and (wanted := constraint(name, versions)):
                    place = _place(rf"^{re.escape(name)}\b.*{re.escape(versions)}.*", text)
                    yield Mention(*wanted, *place, group)


def _listed(items: object, group: str, text: str) -> Iterator[Mention]:
    for item in items if isinstance(items, list) else ():
        if isinstance(item, str) and (wanted := pip_requirement(item.strip())):
            yield Mention(*wanted, *_place(re.escape(item), text), group)


def _table(parent: dict[str, Any], key: str) -> dict[str, Any]:
    table = parent.get(key)
    return table if isinstance(table, dict) else {}


def _place(pattern: str, text: str) -> tuple[int, int]:
    match = re.search(pattern, text, re.MULTILINE)
    return match.span() if match else (0, 0)


def _setup_group(key: str) -> str:
    return "" if key.lower().strip("_") in ("install_requires", "requirements", "required") else key


def read_setup_py(text: str) -> Iterator[Mention]:
    yield from _python_ranges(text)
    group = ""
    for match in re.finditer(_LIST_OR_STRING, text):
        string = match[2] or match[3]
        if match[1]:
            group = _setup_group(match[1])
        elif string:
            yield from _at(pip_requirement(string.strip()), *match.span(), group)


def read_setup_cfg(text: str) -> Iterator[Mention]:
    yield from _python_ranges(text)
    group = ""
    for line in re.finditer(_CONFIG_KEY, text):
        group = _setup_group(line[1]) if line[1] else group
        yield from _at(pip_requirement(line[2].strip()), *line.span(2), group)


def read_conda(text: str) -> Iterator[Mention]:
    spans = [item.span(1) for item in re.finditer(_LIST_ITEM, text)]
    for flow in re.finditer(_FLOW_LIST, text):
        spans += (item.span() for item in re.compile(_FLOW_ITEM).finditer(text, *flow.span(1)))
    for start, end in spans:
        written = text[start:end].rstrip()
        yield from _at(conda_requirement(written), start, start + len(written))


def read_deployment(text: str) -> Iterator[Mention]:
    """A Dockerfile or a cluster's YAML: its images, and what is installed on top of them."""
    mentions: list[Mention] = []
    for image in re.finditer(_RAY_IMAGE, text):
        mentions += _at(constraint("ray", image[1]), *image.span())
        if python := re.search(r"-py3(\d+)", image[2]):
            mentions += _at(constraint("python", f"3.{python[1]}.*"), *image.span())
    # A job's `runtime_env` lists its packages as a conda file does.
    yield from overridden(mentions, [*installed(text), *read_conda(text)])


def read_dockerfile(text: str) -> Iterator[Mention]:
    expanded = _as_shell_commands(text)
    mentions = [*read_deployment(expanded)]
    for image in re.finditer(_PYTHON_IMAGE, expanded):
        mentions += _at(constraint("python", image[1], is_prefix=True), *image.span())
    lines = text.split("\n")
    for mention in mentions:
        # An expansion moves the columns, but not the rows.
        row = expanded.count("\n", 0, mention.start)
        start = sum(map(len, lines[:row])) + row
        yield mention._replace(start=start, end=start + len(lines[row].rstrip()))


def _as_shell_commands(dockerfile: str) -> str:
    """With its variables filled in, and each `RUN` as a shell would get it. Rows stay."""
    values: dict[str, str] = {}

    def filled(text: str) -> str:
        return re.sub(_VARIABLE, lambda use: values.get(use[1] or use[3]) or use[2] or "$", text)

    def unquoted(run: re.Match[str]) -> str:
        return run[1] + re.sub(r'"[ \t]*,|\\?"', " ", run[2])

    # Docker drops the comments and blank lines inside a continued instruction.
    text = re.sub(_BLANKS_AFTER_BACKSLASH, lambda gap: "\\\n" * gap[0].count("\n"), dockerfile)
    for declaration in re.findall(_DECLARATION, text):
        for pair in re.finditer(_ASSIGNMENT, declaration):
            if "$" not in (value := filled(pair[2] or pair[4])):
                values[pair[1] or pair[3]] = value[:_LONGEST_VALUE]
    return re.sub(_EXEC_FORM, unquoted, filled(text))
