"""What cloudpickle cannot send to another process."""

from __future__ import annotations

from raylint.knowledge.library import under

_CONNECTIONS = (
    under("sqlite3", "connect Connection connect().cursor connect().execute")
    | under("sqlalchemy", "create_engine create_engine().connect")
    | {f"{driver}.connect" for driver in ("psycopg", "psycopg2", "pymysql", "MySQLdb", "pyodbc")}
    | {"mysql.connector.connect", "duckdb.connect", "pymongo.MongoClient", "redis.Redis"}
)
SUMMARY_WRITERS = frozenset(
    {
        "torch.utils.tensorboard.SummaryWriter",
        *under("tensorboardX", "SummaryWriter writer.SummaryWriter"),
    }
)
"""These can be pickled again once they are closed."""

UNPICKLABLE = {
    **dict.fromkeys(
        under("threading", "Lock RLock") | under("multiprocessing", "Lock RLock"), "a lock"
    ),
    **dict.fromkeys(
        under("threading", "Condition Event Semaphore BoundedSemaphore Barrier")
        | under("queue", "Queue LifoQueue PriorityQueue")
        | under("multiprocessing", "Event Semaphore Queue"),
        "built on a lock",
    ),
    **dict.fromkeys(under("socket", "socket create_connection create_server"), "a socket"),
    **dict.fromkeys(_CONNECTIONS, "a database connection"),
    **dict.fromkeys(SUMMARY_WRITERS, "a SummaryWriter"),
    "evaluate.load": "an `evaluate` metric",
}
"""What each call makes, in words that follow "it is"."""

FILE_OPENERS = {"builtins.open": 1, "io.open": 1, "gzip.open": 1, "path.open": 0}
"""With the position of the mode."""
WRITING_FILES = frozenset({"tempfile.NamedTemporaryFile", "tempfile.TemporaryFile"})
"""These open a file as "w+b" unless given a mode."""

MODULE_GENERATORS = frozenset({"parameters", "named_parameters"})
"""The methods of a torch module that give a generator."""


CUSTOM_SERIALIZERS = ("ray.util.register_serializer", "copyreg.pickle")


def is_unpicklable_mode(mode: str) -> bool:
    """cloudpickle turns a text file that can also be read into a `StringIO`."""
    return "b" in mode if "+" in mode else "r" not in mode
