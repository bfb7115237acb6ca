"""Claims the console's port, which is done before anything slow so that a clash shows at once."""

import os
import socket

from orbi.contracts.errors import OrbiError

HOST = "127.0.0.1"


def claim(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise OrbiError(
            f"The console cannot use port {port} ({os.strerror(error.errno or 0)}): "
            "stop the program that has it, or choose another with --port."
        ) from None
