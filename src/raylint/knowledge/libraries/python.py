"""Python's built-in functions and standard library."""

from __future__ import annotations

import sys

from raylint.knowledge.library import Library, Parameter, Role, under, words

STANDARD_LIBRARY = frozenset({*sys.stdlib_module_names, "builtins"})
INERT_BASES = words("builtins.object abc.ABC typing.Generic typing.Protocol")
NOT_FIELDS = words("ClassVar InitVar KW_ONLY")
RANGE = "builtins.range()"
TEMPORARY_DIRECTORY = "tempfile.TemporaryDirectory"
PATH_RESOLVERS = under("os.path", "abspath realpath") | under("path", "resolve absolute")

LIBRARY = Library(
    packages=dict.fromkeys(STANDARD_LIBRARY, Role.READER),
    aliases={"typing_extensions": "typing", "posixpath": "os.path"},
    star_exports=under("dataclasses", "dataclass field asdict replace InitVar KW_ONLY")
    | under("typing", "ClassVar NamedTuple TypedDict Generic Protocol TYPE_CHECKING cast")
    | under("collections", "OrderedDict defaultdict deque Counter")
    | under("functools", "partial wraps")
    | under("tempfile", "TemporaryDirectory gettempdir mkdtemp"),
    local_words=words("dataclass"),
    random_prefixes=words("random. secrets. uuid."),
    pure_prefixes=words("builtins. math. operator. statistics."),
    impure_prefixes=under("builtins", "open input id eval hash"),
    record_decorators={"dataclasses.dataclass": "dataclass"},
    record_bases={"typing.NamedTuple": "tuple"},
    field_specifiers=words("dataclasses.field"),
    gives_first_argument=words(
        "contextlib.closing functools.update_wrapper functools.cache builtins.staticmethod"
    ),
    plainly_pickled_prefixes=words("builtins. typing."),
    file_readers={
        **dict.fromkeys(under("os", "listdir scandir"), Parameter("path", 0)),
        **dict.fromkeys(under("glob", "glob iglob"), Parameter("pathname", 0)),
        **dict.fromkeys(under("shutil", "copy copy2 copyfile copytree"), Parameter("src", 0)),
        "os.walk": Parameter("top", 0),
        "configparser.ConfigParser().read": Parameter("filenames", 0),
    },
    command_line_parsers=dict.fromkeys(
        under("argparse.ArgumentParser()", "parse_args parse_known_args parse_intermixed_args")
        | {"optparse.OptionParser().parse_args"},
        Parameter("args", 0),
    ),
)
