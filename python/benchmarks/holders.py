"""Has many processes hold one warm JVM in turn, and shows what it keeps of them."""

import argparse
import os
import subprocess
import sys

from tables import Printer

PROGRAM = """
import skiff
from pyspark.sql import SparkSession
spark = skiff.configure(SparkSession.builder.master("local[2]"), keep_warm=True).getOrCreate()
assert spark.createDataFrame([({n},)], "n int").groupBy().sum().first()[0] == {n}
if {measure}:
    java = spark._jvm.java.lang
    java.System.gc()
    heap, pid = java.Runtime.getRuntime(), java.ProcessHandle.current().pid()
    print(pid, heap.totalMemory() - heap.freeMemory() >> 20)
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("holders", nargs="?", type=int, default=200)
    count = parser.parse_args().holders
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SKIFF_ARCHIVE="0")
    table = Printer(8, "holder", "JVM", "heap MB", "threads", "open files")
    for n in range(1, count + 1):
        measure = n == 10 or n % 50 == 0
        code = PROGRAM.format(n=n, measure=measure)
        printed = subprocess.check_output([sys.executable, "-c", code], stderr=subprocess.DEVNULL)
        if measure:
            pid, heap = printed.decode().split()
            table.row(
                str(n), pid, heap, *(len(os.listdir(f"/proc/{pid}/{x}")) for x in ("task", "fd"))
            )
    subprocess.run([sys.executable, "-m", "skiff", "stop"], check=True, stdout=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
