"""A network of its own, with only loopback, for a peer that would listen on every interface."""

import fcntl
import socket
import struct

ISOLATED = "unshare", "--map-root-user", "--net"


def raise_loopback() -> None:
    """It starts down in a new network namespace."""
    set_flags, up = 0x8914, 1  # SIOCSIFFLAGS and IFF_UP.
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sh22x", b"lo", up))
