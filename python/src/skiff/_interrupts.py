"""Makes Ctrl-C stop the local query that the main thread waits for.

PySpark's own handler calls the JVM over the connection that is busy, which fails, and Jupyter
replaces that handler. Either way the connection is closed, and its JVM thread works on.
"""

import contextlib
import functools
import threading
from typing import Any

from py4j.clientserver import JavaClient
from py4j.protocol import Py4JError

from skiff._jvm import ENTRY_POINTS


@functools.cache
def forward(gateway: Any) -> None:
    client = gateway._gateway_client
    if not isinstance(client, JavaClient):
        return  # Without pinned threads, PySpark's handler takes another connection.
    entry_points = getattr(gateway.jvm, ENTRY_POINTS)
    serve, abandon = entry_points.serveMainThread, entry_points.abandonMainThread
    send = client.send_command
    main = threading.main_thread().ident
    known = None
    waiting = False

    def send_command(*args: Any, **kwargs: Any) -> Any:
        nonlocal known, waiting
        if waiting or threading.get_ident() != main:
            return send(*args, **kwargs)
        waiting = True
        try:
            if known is None or known.socket is None:
                serve()
                known = client.get_thread_connection()
            return send(*args, **kwargs)
        finally:
            try:
                if known is not None and known.socket is None:
                    known = None
                    # A JVM thread that had finished hears of Ctrl-C, and closes every connection.
                    with contextlib.suppress(Py4JError):
                        abandon()
            finally:
                waiting = False

    client.send_command = send_command
