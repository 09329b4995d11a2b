"""Builds the CMake target gangway_python, and packs what it leaves.

GANGWAY_BUILD_DIR names a build folder to use, and CMAKE_ARGS gives further options for a new one.
"""

# mypy: disable-error-code="import-untyped"

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GANGWAY_BUILD_DIR", ROOT / "build-wheel")).resolve()


class BuildWithCMake(build_py):
    def run(self) -> None:
        if not (BUILD / "python/gangway").exists():
            options = ["-DGANGWAY_BUILD_PYTHON=ON", *shlex.split(os.environ.get("CMAKE_ARGS", ""))]
            if not (BUILD / "CMakeCache.txt").exists():
                options.append("-DGANGWAY_BUILD_TESTS=OFF")
            subprocess.run(["cmake", "-S", ROOT, "-B", BUILD, *options], check=True)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
        subprocess.run(["cmake", "--build", BUILD, "--target", "gangway_python", "--parallel", jobs], check=True)
        package = Path(self.build_lib, "gangway")
        shutil.rmtree(package, ignore_errors=True)
        shutil.copytree(BUILD / "python/gangway", package, ignore=shutil.ignore_patterns("__pycache__"))


class WithMachineCode(Distribution):
    def has_ext_modules(self) -> bool:
        return True


class WheelForAnyPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


scratch = BUILD / "setuptools"
scratch.mkdir(parents=True, exist_ok=True)
setup(
    version=re.findall(r"set\(PROJECT_VERSION (\S+)\)", (ROOT / "CMakeLists.txt").read_text())[0],
    distclass=WithMachineCode,
    cmdclass={"build_py": BuildWithCMake, "bdist_wheel": WheelForAnyPython},
    options={"build": {"build_base": str(scratch)}, "egg_info": {"egg_base": str(scratch)}},
)
