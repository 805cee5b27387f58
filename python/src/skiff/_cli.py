"""The `skiff` command."""

import argparse
import atexit
import os
import runpy
import shlex
import sys
import time

MEGABYTE = 1 << 20
OTHER_JVMS = """\
skiff.configure, skiff run and pytest --skiff use it by themselves. For spark-submit:
  SPARK_DIST_CLASSPATH={jar} spark-submit --driver-java-options {flag} ...
Maven and sbt need an archive of their own jars. From Java 19 on, this makes and uses one:
  -XX:+AutoCreateSharedArchive -XX:SharedArchiveFile=target/spark.jsa
It goes in Surefire's argLine, or in sbt's javaOptions with fork and exportJars. On Java 17, run
once with -XX:ArchiveClassesAtExit=target/spark.jsa, and then with the second flag alone."""


def main() -> int:
    parser = argparse.ArgumentParser("skiff", description="Makes small PySpark work fast.")
    commands = parser.add_subparsers(dest="command", required=True)
    running = commands.add_parser(
        "run",
        usage="skiff run (SCRIPT | -m MODULE) [ARGUMENT...]",
        help="run a program with Skiff in every context that it starts",
    )
    commands.add_parser("prepare", help="build the archive from which Spark starts sooner")
    commands.add_parser("status", help="show the JVMs that are kept warm")
    commands.add_parser("stop", help="end the JVMs that are kept warm")
    # Whatever follows the program's name is the program's, so argparse must not see it.
    program = sys.argv[2:] if sys.argv[1:2] == ["run"] else []
    if program and program[0] not in ("-h", "--help"):
        if program == ["-m"] or (program[0] != "-m" and not os.path.exists(program[0])):
            running.error("-m needs a module" if program == ["-m"] else f"no file {program[0]!r}")
        return run(program)
    command = parser.parse_args().command
    if command == "run":
        running.error("name a script or a module")
    if os.name != "posix":
        parser.exit(1, f"skiff {command} is not available on Windows.\n")
    try:
        return {"prepare": prepare, "status": status, "stop": stop}[command]()
    except (OSError, ModuleNotFoundError) as error:
        parser.exit(1, f"skiff {command}: {error}\n")


def run(program: list[str]) -> int:
    """The program's own exit, or its exception, ends the process as it would under Python."""
    from skiff._contexts import EveryContext

    contexts = EveryContext()

    def report() -> None:
        contexts.count_queries()
        print("Skiff: " + "\n".join(contexts.summary()), file=sys.stderr)

    try:
        if program[0] == "-m":
            sys.argv, sys.path[0] = program[1:], os.getcwd()
            runpy.run_module(program[1], run_name="__main__", alter_sys=True)
        else:
            sys.argv, sys.path[0] = program, os.path.dirname(os.path.realpath(program[0]))
            runpy.run_path(program[0], run_name="__main__")
    finally:
        # Registered last, it runs first, while the JVM is still this process's.
        atexit.register(report)
    return 0


def prepare() -> int:
    from skiff._jars import JAR, OldJava
    from skiff._launch import archive, command, training

    started, steps = time.monotonic(), iter(range(1, sys.maxsize))
    total = len(training.STEPS) + 2

    def report(step: str) -> None:
        print(f"[{next(steps)}/{total}] {time.monotonic() - started:3.0f} s  {step}", flush=True)

    try:
        if obstacle := command.obstacle({}):
            raise command.LaunchError(obstacle)
        path = archive.build(report)
    except (command.LaunchError, OldJava) as error:
        print(f"skiff prepare: no archive can be built, because {error}.", file=sys.stderr)
        return 1
    print(f"The archive is {path} ({path.stat().st_size // MEGABYTE} MB).")
    flag = shlex.quote(f"-XX:SharedArchiveFile={path}")
    print(OTHER_JVMS.format(jar=shlex.quote(str(JAR)), flag=flag))
    return 0


def status() -> int:
    from skiff._launch import slot

    running = [(each, state) for each in slot.slots() if (state := each.state())]
    for each, state in running:
        try:
            answer, connection = each.ask("status")
        except OSError:
            print(f"JVM {state['pid']}: does not answer")
            continue
        connection.close()
        memory = f"{answer['heap'] // MEGABYTE} of {answer['maxHeap'] // MEGABYTE} MB of heap"
        use = "held" if answer["held"] else f"idle for {answer['idleSeconds']} s"
        served = f"has served {answer['holders']}"
        print(f"JVM {state['pid']}: {use}, {memory}, {served}, in {answer['directory']}")
    if not running:
        print("No JVM is being kept warm.")
    last = slot.root() / "last-start"
    if last.exists():
        print(f"The last start: {last.read_text()}")
    return 0


def stop() -> int:
    from skiff._launch import slot

    count = sum(each.stop() for each in slot.slots())
    print(f"Stopped {count} {'JVM' if count == 1 else 'JVMs'}.")
    return 0
