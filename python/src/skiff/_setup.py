"""Adds Skiff to a SparkContext that is about to start."""

import os
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

import pyspark
from pyspark.sql import SparkSession

from skiff._jvm import EXTENSION, EXTENSIONS_KEY, has_skiff
from skiff._workers import daemon_on_path, worker_settings

SUPPORTED_PYSPARK = ("4.0", "4.1", "4.2", "4.3")
JAR = Path(__file__).with_name("skiff.jar")
MUTABLE_LOADER = "org.apache.spark.util.MutableURLClassLoader"

CONNECT = (
    "Skiff cannot be added through Spark Connect, so this session is plain Spark. Use "
    "builder.master(...) without remote(...), SPARK_REMOTE or spark.api.mode=connect."
)
ALREADY_RUNNING = (
    "Spark is already running without Skiff, so this session is plain Spark. Call spark.stop() "
    "and run this line again, or call skiff.configure before anything else starts Spark."
)


def configure_builder(builder: SparkSession.Builder) -> SparkSession.Builder:
    if problem := version_problem() or (is_connect(builder) and CONNECT):
        warnings.warn(problem, RuntimeWarning, stacklevel=3)
        return builder

    # The work waits for getOrCreate, since a later config() would replace anything set now.
    def get_or_create() -> SparkSession:
        if is_connect(builder):
            warnings.warn(CONNECT, RuntimeWarning, stacklevel=2)
            return type(builder).getOrCreate(builder)
        starter = type(builder)().config(map=builder._options)
        if pyspark.SparkContext._active_spark_context is None:
            starter.config(map=dict(prepare_jvm(builder._options)))
        session = starter.getOrCreate()
        if has_skiff(session):
            speed_up(session.sparkContext)
        else:
            warnings.warn(ALREADY_RUNNING, RuntimeWarning, stacklevel=2)
        return session

    builder.getOrCreate = get_or_create  # type: ignore[method-assign]
    return builder


def speed_up(context: "pyspark.SparkContext") -> None:
    from skiff import _cells, _patches  # They use internals that only the supported PySpark has.

    _patches.apply(context)
    _cells.follow_cells()


def version_problem() -> str | None:
    version = pyspark.__version__
    if ".".join(version.split(".")[:2]) in SUPPORTED_PYSPARK and ".dev" not in version:
        return None
    return (
        f"Skiff supports PySpark {SUPPORTED_PYSPARK[0]} to {SUPPORTED_PYSPARK[-1]}, but this is "
        f"PySpark {version}, so the session is plain Spark."
    )


def is_connect(builder: SparkSession.Builder) -> bool:
    """Predicts the choice that `Builder.getOrCreate` makes."""
    from pyspark.util import default_api_mode, is_remote_only

    options = builder._options
    mode = options.get("spark.api.mode", os.environ.get("SPARK_API_MODE", "")).lower()
    return (
        type(builder).__module__.startswith("pyspark.sql.connect")
        or is_remote_only()
        or "spark.remote" in options
        or "SPARK_REMOTE" in os.environ
        or "SPARK_CONNECT_MODE_ENABLED" in os.environ
        or (mode if mode in ("classic", "connect") else default_api_mode()) == "connect"
    )


def prepare_jvm(options: Mapping[str, Any]) -> dict[str, str]:
    """Starts the JVM if need be, loads the jar, and returns the settings to add to `options`.

    The JVM starts with the user's options alone. It then knows their settings from every other
    source too (spark-defaults.conf, PYSPARK_SUBMIT_ARGS), so that Skiff's can be added to them.
    """
    if not JAR.exists():
        raise FileNotFoundError(f"{JAR} is missing. Install Skiff with: pip install ./python")
    given = {key: str(value) for key, value in options.items()}
    with daemon_on_path():
        conf = pyspark.SparkConf().setAll(list(given.items()))
        pyspark.SparkContext._ensure_initialized(conf=conf)
    jvm = cast(Any, pyspark.SparkContext._jvm)
    # What spark-submit does with --jars.
    submit_loader(jvm).addURL(jvm.java.net.URL(JAR.as_uri()))

    settings = dict(pyspark.SparkConf().getAll()) | given
    added = {EXTENSIONS_KEY: appended(settings.get(EXTENSIONS_KEY), EXTENSION)}
    if not re.fullmatch(r"local(\[.*\])?", settings.get("spark.master", "")):
        added["spark.jars"] = appended(settings.get("spark.jars"), JAR.as_uri())
    elif os.name == "posix" and settings.get("spark.skiff.enabled", "").lower() != "false":
        added |= worker_settings(settings, jvm.java.lang.System.getenv("PYTHONPATH") or "")
    return added


def submit_loader(jvm: Any) -> Any:
    """The loader that every gateway thread shares. An earlier ADD JAR puts others below it."""
    found = loader = jvm.java.lang.Thread.currentThread().getContextClassLoader()
    while loader is not None:
        if jvm.py4j.reflection.TypeUtil.isInstanceOf(MUTABLE_LOADER, loader):
            found = loader
        loader = loader.getParent()
    return found


def appended(listed: str | None, item: str) -> str:
    items = [each.strip() for each in (listed or "").split(",") if each.strip()]
    return ",".join(items if item in items else [*items, item])
