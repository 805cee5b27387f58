import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import QUICK_JVM, SPARK_HOME  # noqa: E402

# The fixtures then stop their servers, as after Ctrl-C.
signal.signal(signal.SIGTERM, signal.default_int_handler)

os.environ.update(
    SPARK_HOME=str(SPARK_HOME),
    SPARK_LOCAL_IP="127.0.0.1",
    PYSPARK_PYTHON=sys.executable,
    SPARK_SUBMIT_OPTS=QUICK_JVM,
    SPARK_DAEMON_JAVA_OPTS=f"{QUICK_JVM} -Dspark.master.rest.enabled=false",
)


@pytest.fixture(scope="session", autouse=True)
def folder(tmp_path_factory):
    """The working directory, since Derby and Hive write there."""
    path = tmp_path_factory.mktemp("deployment")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(path)
        yield path


@pytest.fixture(scope="session")
def user_jar(folder):
    """The classes in jvm/, as a user's own jar."""
    classes, jar = folder / "classes", folder / "user.jar"
    sources = Path(__file__).with_name("jvm").glob("*.java")
    compiler = ["javac", "-proc:none", "-cp", SPARK_HOME / "jars" / "*", "-d", classes]
    subprocess.run([*compiler, *sources], check=True)
    subprocess.run(["jar", "--create", "--file", jar, "-C", classes, "."], check=True)
    return jar
