"""All that a JVM fixes when it starts. It is reused only if all of that is the same."""

import glob
import os
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from skiff._launch import folders
from skiff._launch.command import Command

# These tell shells, terminals, kernels and tests apart. Each holder brings its own.
VARYING = re.compile(
    r"_|OLDPWD|SHLVL|COLUMNS|LINES|WINDOWID|TMUX_PANE|SKIFF_KEEP_WARM"
    r"|(PYTEST|JPY|SSH|I?TERM_SESSION)_\w+"
)
# Spark reads these anew for each context. It may keep any other in a static field.
PER_CONTEXT = re.compile(
    r"spark\.(master|app\.name|log\.level|default\.parallelism|serializer|rdd\.compress"
    r"|driver\.(host|port|bindAddress|maxResultSize)"
    r"|sql\.(?!cache\.serializer|codegen\.cache|hive\.).*"
    r"|python\.(?!unix|authenticate).*"
    r"|(skiff|ui|executor|executorEnv|eventLog|shuffle|dynamicAllocation)\..*)"
    r"|(?!spark\.).*"
)


def split_options(options: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """Returns the settings that the JVM starts with, and those that each holder brings."""
    held = {key: value for key, value in options.items() if PER_CONTEXT.fullmatch(key)}
    return {key: value for key, value in options.items() if key not in held}, held


def split_variables() -> tuple[dict[str, str], dict[str, str]]:
    held = {name: value for name, value in os.environ.items() if VARYING.fullmatch(name)}
    return {name: value for name, value in os.environ.items() if name not in held}, held


def of(command: Command) -> dict[str, str]:
    """Returns a digest of each fact, under the words for it."""
    import resource  # Windows has none, and never gets here.

    java = Path(os.path.realpath(command.java))
    mask = os.umask(0o077)
    os.umask(mask)
    facts = {
        "the JDK": (str(java), folders.version(java.parents[1] / "lib" / "modules")),
        "the class path": [(each, _contents(each.rstrip("*"))) for each in command.class_path],
        "the JVM's options": (command.prefix, command.options),
        "the settings": command.arguments,
        "the files that the settings name": [
            folders.version(file) for file in named_files(command)
        ],
        "the user": (os.geteuid(), os.getegid(), sorted(os.getgroups()), mask),
        "the limit on open files": resource.getrlimit(resource.RLIMIT_NOFILE),
        "the working directory": (os.getcwd(), os.stat(".").st_ino),
        "the machine": (os.uname().nodename, os.path.realpath("/etc/localtime")),
    } | {f"the variable {name}": value for name, value in command.environment.items()}
    return {name: folders.digest(fact) for name, fact in facts.items()}


def named_files(command: Command) -> list[str]:
    """A setting may name several, as paths, patterns or URIs."""
    words = [
        word
        for argument in (*command.options, *command.arguments)
        for separators in (r"[,=:#]", r"[,=:#\s]")
        for word in re.split(separators, argument)
    ]
    found = {file for word in words for file in (word, *glob.glob(unquote(word)))}
    return sorted(filter(os.path.isfile, found))


def _contents(entry: str) -> object:
    """A folder of classes counts at any depth."""
    return [folders.version(folder) for folder, _, _ in os.walk(entry)] or folders.version(entry)


def difference(first: Mapping[str, str], second: Mapping[str, str]) -> str | None:
    names = dict.fromkeys([*first, *second])
    return next((name for name in names if first.get(name) != second.get(name)), None)
