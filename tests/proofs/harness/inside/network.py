"""This process's network interfaces. Run as a script, it tries whether loopback can be had."""

import fcntl
import socket
import struct

LOOPBACK = "lo"
SIOCGIFFLAGS, SIOCSIFFLAGS, IFF_UP = 0x8913, 0x8914, 0x1
REQUEST = struct.Struct("16sH22x")


def _ask(operation, name, flags=0):
    with socket.socket() as handle:
        return REQUEST.unpack(fcntl.ioctl(handle, operation, REQUEST.pack(name.encode(), flags)))[1]


def interfaces_that_are_up():
    return [name for _, name in socket.if_nameindex() if _ask(SIOCGIFFLAGS, name) & IFF_UP]


def ensure_only_loopback():
    """Checked in the sandbox itself, whatever was done to isolate it."""
    up = interfaces_that_are_up()
    if others := [name for name in up if name != LOOPBACK]:
        raise SystemExit(f"the sandbox has more than loopback: {', '.join(others)}")
    if not up:
        _ask(SIOCSIFFLAGS, LOOPBACK, IFF_UP)
    socket.create_server(("127.0.0.1", 0)).close()


if __name__ == "__main__":
    ensure_only_loopback()
