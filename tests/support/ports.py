"""A port for a server that is not listening all the time."""

import random
import socket
from contextlib import suppress

_BELOW_EPHEMERAL = range(15_000, 32_000)


def listener():
    """Port 0 would give one that any outgoing connection may take while the server is starting or down."""
    while True:
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", random.SystemRandom().choice(_BELOW_EPHEMERAL)))
