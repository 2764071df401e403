"""YAML, by PyYAML's safe loader. It is apart from `data.py` to keep the import lazy."""

from __future__ import annotations

from typing import Any

import yaml

from raylint.source.data import MAX_DEPTH, OPAQUE, Datum, Places

_TAG = "tag:yaml.org,2002:"
_SCALARS = frozenset(_TAG + name for name in ("str", "int", "float", "bool", "null"))


class _Loader(yaml.SafeLoader):
    """The loader in C is not used, since deep nesting overflows its stack."""

    depth = 0

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise RecursionError
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


def yaml_documents(places: Places) -> list[Datum]:
    """Raises ValueError for what is not YAML."""
    try:
        loader, documents = _Loader(places.text), []
        while loader.check_node():
            if (node := loader.get_node()) is not None:
                # Merge keys multiply what they merge, so the size is checked before they do.
                _count(places, node, 0)
                documents.append(_datum(loader, places, node, node))
    except yaml.MarkedYAMLError as error:
        line = f", in line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ValueError(f"{error.problem}{line}") from None
    except yaml.YAMLError:
        raise ValueError("it holds a control character") from None
    return documents


def _count(places: Places, node: yaml.Node, depth: int) -> None:
    places.count(depth)
    for item in node.value if isinstance(node, yaml.CollectionNode) else ():
        _count(places, item[1] if isinstance(node, yaml.MappingNode) else item, depth + 1)


def _datum(loader: _Loader, places: Places, node: yaml.Node, start: yaml.Node) -> Datum:
    value: Any
    if isinstance(node, yaml.MappingNode) and node.tag == f"{_TAG}map":
        for key, _ in node.value:
            _check_key(key)
        loader.flatten_mapping(node)
        value = {
            _scalar(loader, key): _datum(loader, places, item, key) for key, item in node.value
        }
    elif isinstance(node, yaml.SequenceNode) and node.tag == f"{_TAG}seq":
        value = [_datum(loader, places, item, item) for item in node.value]
    else:
        value = _scalar(loader, node)
    # What an alias stands for lies before it.
    end = max(node.end_mark.index, start.end_mark.index)
    return Datum(value, places.span(start.start_mark.index, end))


def _check_key(key: yaml.Node) -> None:
    if not isinstance(key, yaml.ScalarNode):
        raise ValueError(f"a key is not plain, in line {key.start_mark.line + 1}")


def _scalar(loader: _Loader, node: yaml.Node) -> Any:
    if not isinstance(node, yaml.ScalarNode) or node.tag not in _SCALARS:
        return OPAQUE
    try:
        return loader.construct_object(node)
    except (ArithmeticError, LookupError, ValueError):  # Such as `!!bool perhaps`.
        return OPAQUE
