"""Puts both jars in the package, building them first if the checkout's are missing or stale."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

MODULES = ("spark-bridge", "catalyst-rules", "local-engine", "local-runtime", "router")
JARS = {"router": "skiff.jar", "spark-3.5": "skiff-spark-3.5.jar"}


class JarHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        checkout = Path(self.root).parent
        for module, name in JARS.items():
            shipped = Path(self.root, "src", "skiff", name)
            if (checkout / module / "pom.xml").exists():
                shutil.copyfile(current_jar(checkout, module), shipped)
            elif not shipped.exists():  # A source distribution comes with the jars.
                raise RuntimeError(f"{name} is built from the folders beside python/: none is here")


def current_jar(checkout: Path, module: str) -> Path:
    jar = checkout / module / "target" / JARS[module]
    sources = [checkout / "pom.xml", *(checkout / module).glob("*.*")]
    for shared in MODULES:
        sources += [checkout / shared / "pom.xml", *(checkout / shared).glob("src/main/**/*")]
    if not jar.exists() or any(path.stat().st_mtime > jar.stat().st_mtime for path in sources):
        maven = shutil.which("mvn")
        if maven is None:
            raise RuntimeError("Building the jars needs JDK 17 and Maven, but mvn is not on PATH")
        options = ["-B", "-q", "-Dmaven.test.skip", "-DskipLint", "-pl", module, "-am"]
        subprocess.run([maven, *options, "package"], cwd=checkout, check=True)
    return jar
