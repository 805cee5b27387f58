"""Runs a command whose JVM ends with this process, and connects PySpark to a JVM."""

import os
import signal
import struct
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, cast

import pyspark
from pyspark.java_gateway import launch_gateway

from skiff._launch.command import Command, LaunchError

POLL_SECONDS = 0.005
ADDRESS_VARIABLE = "_PYSPARK_DRIVER_CONN_INFO_PATH"


def launch(command: Command) -> None:
    with tempfile.TemporaryDirectory() as folder:
        address = Path(folder, "address")
        # Spark's gateway exits when its input closes, and must not hear the terminal's Ctrl-C.
        process = subprocess.Popen(
            command.line(),
            env=command.environment | {ADDRESS_VARIABLE: str(address)},
            stdin=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),
        )
        await_file(address, process)
        written = address.read_bytes()
    connect(struct.unpack("!i", written[:4])[0], written[8:].decode())
    cast(Any, pyspark.SparkContext._gateway).proc = process


def await_file(path: Path, process: "subprocess.Popen[bytes]") -> None:
    while not path.exists():
        if process.poll() is not None:
            raise LaunchError(f"the JVM exited with status {process.returncode}")
        time.sleep(POLL_SECONDS)


def connect(port: int, secret: str) -> None:
    """PySpark attaches to a JVM that these variables name, as it does under spark-submit."""
    os.environ.update(PYSPARK_GATEWAY_PORT=str(port), PYSPARK_GATEWAY_SECRET=secret)
    try:
        gateway = launch_gateway()
    finally:
        del os.environ["PYSPARK_GATEWAY_PORT"], os.environ["PYSPARK_GATEWAY_SECRET"]
    pyspark.SparkContext._ensure_initialized(gateway=gateway)
