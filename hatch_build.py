"""Compiles the kernel while a wheel is built, so that the first forecast does not have to."""

import subprocess
import sys
import tempfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileKernel(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if version == "standard":
            command = [sys.executable, "-m", "lagwise.kernel", self._scratch.name]
            subprocess.run(command, cwd=self.root, check=True)
            build_data["force_include"][self._scratch.name] = "lagwise/kernel/compiled"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
