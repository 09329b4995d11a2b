"""Usage: compile_time.py COMPILER RUNTIME, where RUNTIME is the built libgangway_compiled.a.

Times the compiler on the README's program in both modes, and prints figures as figures.hpp describes them. In a git
checkout it also times the headers of release 0.1, which bound what header-only mode may cost.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASE = "33f587a"
STANDARD_HEADERS = (
    "algorithm chrono filesystem functional map memory optional ranges span string thread vector"
).split()
REFERENCE = "".join(f"#include <{name}>\n" for name in [*STANDARD_HEADERS, "fmt/format.h"])
REFERENCE += 'int main() { fmt::print("{}\\n", 1); }\n'
GROUP_FUNCTION = """#include <gangway/group/process_group.hpp>
void add_up(gangway::process_group& group, std::vector<float>& values) { group.allreduce(values, gangway::sum); }
"""
MPI_HELLO = """#include <mpi.h>
int main(int argc, char** argv) { MPI_Init(&argc, &argv); return MPI_Finalize(); }
"""
LIBRARIES = ["-pthread", "-lfmt", "-lsimdjson", "-lssl", "-lcrypto", "-ldl"]


def cost(compiler, source, *flags, runs=3):
    """The least CPU seconds of some runs, and that run's peak MiB. The result is ./program."""
    Path("program.cpp").write_text(source)
    costs = []
    for _ in range(runs):
        process = subprocess.Popen([compiler, "-std=c++20", "-O2", "program.cpp", *flags, "-o", "program"])
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            sys.exit(f"{compiler} failed with the flags {flags}")
        costs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(costs)


def check_program():
    printed = subprocess.run(["./program"], capture_output=True, text=True, timeout=60, check=True).stdout
    if printed != "done\n":
        sys.exit(f"the README's program printed {printed!r}")


def figure(table, row, who, value, unit, target=""):
    print("figure", table, f"Source={row}", who, f"{value:.6g}", unit, target, sep="\t", flush=True)


def include_flags(root):
    return [f"-I{root}/include", f"-I{root}/transports"]


def unpack_release():
    archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASE], capture_output=True, check=False)
    if archive.returncode == 0:
        subprocess.run(["tar", "--extract", "--one-top-level=release"], input=archive.stdout, check=True)
    return archive.returncode == 0


def main(compiler, runtime):
    readme = re.search(r"```cpp\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    compiled = ["-DGANGWAY_SEPARATE_COMPILATION", *include_flags(ROOT)]
    unit, _ = cost(compiler, REFERENCE, "-lfmt")

    def report(row, measured, most_units="", most_mib=""):
        figure("compile_time", row, "Gangway", measured[0], "s of CPU")
        figure("compile_time", row, "Standard headers", unit, "s of CPU", most_units)
        figure("compile_memory", row, "Gangway", measured[1], "MiB", most_mib)

    row = "The README's program, compiled mode"
    report(row, cost(compiler, readme, *compiled, runtime, *LIBRARIES), most_units=3, most_mib=476)
    check_program()
    if shutil.which("mpicxx.openmpi"):
        figure("compile_time", row, "Open MPI hello", cost("mpicxx.openmpi", MPI_HELLO)[0], "s of CPU")
    report("A function with one allreduce, compiled mode", cost(compiler, GROUP_FUNCTION, *compiled, "-c"))

    row = "The README's program, header-only"
    report(row, cost(compiler, readme, *include_flags(ROOT), *LIBRARIES, runs=1))
    check_program()
    if unpack_release():
        seconds, _ = cost(compiler, readme, *include_flags("release"), *LIBRARIES, runs=1)
        figure("compile_time", row, "Release 0.1", seconds, "s of CPU", 0.75)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    library = Path(sys.argv[2]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(sys.argv[1], library)
