"""The `skiff` command."""

import argparse
import os
import shlex
import subprocess
import sys
import time

HOOK_FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "_run")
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
    """Becomes a new Python that runs the program, so that it cannot tell the difference."""
    # The interpreter's own options come before `-m skiff`, or before the command's script.
    *options, start = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
    if start == "skiff" and sys.argv[0] != start:
        start = options.pop()
    if start.startswith("-") and (flags := start.partition("m")[0]) != "-":
        options.append(flags)  # As in `python -um skiff`.
    variables = dict(os.environ)
    if sys.flags.ignore_environment or sys.flags.no_site:
        # Such a Python would not find the hook by itself.
        options.append(os.path.join(HOOK_FOLDER, "sitecustomize.py"))
    else:
        path = os.environ.get("PYTHONPATH")
        # An empty entry would stand for the working directory, whereas Python drops a repeated one.
        entries = [HOOK_FOLDER] if path is None else [HOOK_FOLDER, path or HOOK_FOLDER]
        variables["PYTHONPATH"] = os.pathsep.join(entries)
    line = [sys.executable, *options, *program]
    if os.name != "posix":
        return subprocess.call(line, env=variables)
    os.execve(sys.executable, line, variables)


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
