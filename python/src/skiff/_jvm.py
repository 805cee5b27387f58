"""Finds Skiff's side of a session in the JVM."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

EXTENSION = "dev.skiff.SkiffExtensions"
EXTENSIONS_KEY = "spark.sql.extensions"
PLUGIN = "dev.skiff.SkiffPlugin"
PLUGINS_KEY = "spark.plugins"
RUNTIME = "dev.skiff.internal.runtime.LocalRuntime"
PRELOADER = "dev.skiff.internal.launch.Preloader"
ENTRY_POINTS = "dev.skiff.internal.python.PythonEntryPoints"


def entry_points(spark: SparkSession) -> Any:
    return getattr(spark._jvm, ENTRY_POINTS)


def has_skiff(spark: SparkSession) -> bool:
    """Whether the session was started with the extension, whatever `spark.skiff.enabled` says."""
    if not type(spark).__module__.startswith("pyspark.sql.connect"):
        from py4j.java_gateway import JavaClass

        found = entry_points(spark)
        return isinstance(found, JavaClass) and found.isInstalled(spark._jsparkSession)
    return False


def is_enabled(spark: SparkSession) -> bool:
    """Whether to take a fast path now. Only for a JVM that is known to have the jar."""
    return bool(entry_points(spark).isEnabled(spark._jsparkSession))


def require_skiff(spark: SparkSession) -> Any:
    """Returns the session's view of the JVM."""
    if not has_skiff(spark):
        raise RuntimeError(
            "This session was started without Skiff. Call spark.stop(), then "
            "skiff.configure(SparkSession.builder).getOrCreate()."
        )
    return spark._jvm
