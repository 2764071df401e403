"""Which values are numpy's, and of what dtype, as far as the way they were computed shows."""

from __future__ import annotations

from raylint.analysis.trace.steps import Call
from raylint.analysis.trace.tags import How
from raylint.analysis.trace.values import (
    REST,
    Const,
    Kind,
    Seq,
    Unknown,
    Value,
    fixed,
    kind_of,
    options_of,
)
from raylint.knowledge import tensors as known

_DEPTH = 12
_ARITHMETIC = ("+", "-", "*", "/", "**", "builtins.abs", "builtins.round")
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_CASTS = {"float": "float32", "half": "float16", "double": "float64", "long": "int64"}
_PYTHON_TYPES = {"float": "float64", "int": "int64", "bool": "bool", "bool_": "bool"}


def _operation(call: Call) -> tuple[str, Value | None]:
    """The last name of a function or method, and what it is applied to."""
    return call.method or call.name.rpartition(".")[2], call.receiver or call.args.first


def is_array(value: Value, depth: int = _DEPTH) -> bool:
    """Whether it is certainly an `ndarray`, as opposed to one of numpy's scalars."""
    if type(value) is not Unknown or not depth:
        return False
    if (call := value.made_by) is not None:
        name, operand = _operation(call)
        if call.name in known.ARRAY_MAKERS or (name == "numpy" and value.kind is Kind.ARRAY):
            return True
        if call.name in known.RANDOM_ARRAYS:
            return bool(call.args.values)
        keeps_shape = name in known.SHAPE_KEEPING or name in ("reshape", "flatten", "ravel")
        return keeps_shape and operand is not None and _has_dimensions(operand, depth)
    is_elementwise = value.name in _ARITHMETIC or value.name in _COMPARISONS
    return is_elementwise and any(_has_dimensions(each, depth) for each in value.inputs)


def _has_dimensions(value: Value, depth: int) -> bool:
    """An operation on an array without any gives a scalar."""
    if type(value) is Unknown and value.how is How.MERGED:
        return any(_has_dimensions(each, depth - 1) for each in options_of(value.inputs[0]))
    return type(value) is Unknown and value.is_scalar is False and is_array(value, depth - 1)


def numpy_dtype(value: Value) -> str | None:
    """The dtype of a numpy array or scalar; None for anything else, or if it is not known."""
    return _dtype(value, _DEPTH) if _is_numpy(value, _DEPTH) else None


def is_numpy_scalar(value: Value, depth: int = _DEPTH) -> bool:
    """For a value of numpy's: whether it certainly has no dimensions."""
    if type(value) is not Unknown or not depth:
        return False
    if (call := value.made_by) is not None and call.name.startswith("numpy.") and not call.method:
        name, operand = _operation(call)
        if name in known.NUMPY_SCALARS:
            return operand is not None and kind_of(operand) is Kind.NUMBER
        return name in known.REDUCTIONS | known.AVERAGES and len(call.args.values) == 1
    if value.name in _ARITHMETIC:
        operands = (each for each in value.inputs if kind_of(each) is not Kind.NUMBER)
        return all(is_numpy_scalar(each, depth - 1) for each in operands)
    return value.is_scalar is True


def _is_numpy(value: Value, depth: int) -> bool:
    if type(value) is not Unknown or value.kind in (Kind.TENSOR, Kind.NUMBER) or not depth:
        return False
    if value.kind is Kind.ARRAY:
        return True
    if (call := value.made_by) is not None:
        if call.receiver is None:
            return call.name.startswith("numpy.")
        return call.method in known.METHODS and _is_numpy(call.receiver, depth - 1)
    is_derived = value.name in _ARITHMETIC or value.how is How.SUBSCRIPT
    return is_derived and any(_is_numpy(each, depth - 1) for each in value.inputs[:2])


def _dtype(value: Value | None, depth: int) -> str | None:
    """Also for tensors, and for lists of either, since arrays are made from those."""
    options = options_of(value)
    if len(options) != 1 or not depth:
        return _common(options, depth - 1) if depth else None
    value = options[0]
    if type(value) is Seq:
        items = list(value.slots.values())
        if items and all(type(fixed(each)) is int for each in items) and REST not in value.slots:
            return "int64"
        return _common(items, depth - 1)
    if type(value) is not Unknown:
        return None
    if value.how is How.FORWARD:
        return "float32" if value.kind is Kind.TENSOR else None
    if value.made_by is not None:
        return _of_call(value, value.made_by, depth - 1)
    if value.how in (How.MERGED, How.SUBSCRIPT):
        return _dtype(value.inputs[0], depth - 1)
    if value.name in _COMPARISONS:
        return "bool"
    if value.name not in _ARITHMETIC:
        return None
    # Python's numbers leave a float dtype as it is, and may make a float of any other.
    numbers = [each for each in value.inputs if kind_of(each) is Kind.NUMBER]
    dtype = _common([each for each in value.inputs if each not in numbers], depth - 1)
    stays_whole = value.name != "/" and all(type(fixed(each)) is int for each in numbers)
    return dtype if dtype and ("float" in dtype or ("int" in dtype and stays_whole)) else None


def _common(values: list[Value], depth: int) -> str | None:
    dtypes = set()
    for value in values:
        dtypes.add(_dtype(value, depth))
        if None in dtypes or len(dtypes) > 1:
            return None
    return dtypes.pop() if dtypes else None


def _of_call(value: Unknown, call: Call, depth: int) -> str | None:
    name, operand = _operation(call)
    if (asked := call.args.first if name == "astype" else call.args.get("dtype")) is not None:
        return _named(asked)
    if value.kind is Kind.TENSOR:
        if name in _CASTS:
            return _CASTS[name]
        is_loss = name in known.LOSS_FUNCTIONS or name.endswith("_loss")
        if name in known.FLOAT_FACTORIES or is_loss:
            return _dtype(operand, depth) if is_loss else "float32"
    elif name in known.NUMPY_SCALARS:
        return _PYTHON_TYPES.get(name, name)
    elif call.name in known.ARRAY_MAKERS and len(call.args.positional) == 2:
        return _named(call.args.positional[1])
    if name in ("argmax", "argmin"):
        return "int64"
    if name not in known.DTYPE_KEEPING | known.AVERAGES | {"sum"}:
        return None
    dtype = _dtype(operand, depth)
    if dtype is None or "float" in dtype:
        return dtype
    if name in ("sqrt", "exp", "log") or name in known.AVERAGES:
        return None
    return "int64" if name == "sum" else dtype


def _named(dtype: Value) -> str | None:
    name = str(dtype.value) if type(dtype) is Const else dtype.type_name.rpartition(".")[2]
    if dtype.type_name.startswith("torch.") and name in _CASTS:
        return _CASTS[name]
    return _PYTHON_TYPES.get(name) or (name if name in known.NUMPY_SCALARS else None)
