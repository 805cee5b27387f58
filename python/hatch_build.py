"""Puts skiff.jar in the package, building it first if the checkout's copy is missing or stale."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

MODULES = ("spark-bridge", "catalyst-rules", "local-engine", "router")


class JarHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        checkout = Path(self.root).parent
        shipped = Path(self.root, "src", "skiff", "skiff.jar")
        if (checkout / "router" / "pom.xml").exists():
            shutil.copyfile(current_jar(checkout), shipped)
        elif not shipped.exists():  # A source distribution comes with the jar.
            raise RuntimeError("skiff.jar is built from the folders beside python/: none is here")


def current_jar(checkout: Path) -> Path:
    jar = checkout / "router" / "target" / "skiff.jar"
    sources = [checkout / "pom.xml"]
    for module in MODULES:
        sources += [checkout / module / "pom.xml", *(checkout / module).glob("src/main/**/*")]
    if not jar.exists() or any(path.stat().st_mtime > jar.stat().st_mtime for path in sources):
        maven = shutil.which("mvn")
        if maven is None:
            raise RuntimeError("Building skiff.jar needs JDK 17 and Maven, but mvn is not on PATH")
        options = ["-B", "-q", "-Dmaven.test.skip", "-DskipLint", "-pl", "router", "-am"]
        subprocess.run([maven, *options, "package"], cwd=checkout, check=True)
    return jar
