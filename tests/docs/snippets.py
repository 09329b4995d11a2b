"""Usage: snippets.py COMPILER [FLAG...]

Compiles every C++ block of the manual, as one unit, since the library costs far more to parse than they do. Errors name
the page and its line. A block that defines a function stands at namespace scope, and any other is a function's body.
What a block uses without declaring it comes from context.hpp.
"""

import re
import subprocess
import sys
from pathlib import Path

from pages import Block, blocks, manual, public_headers

INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)
DEFINES_FUNCTION = re.compile(r"^(template |TEST_CASE\(|\w[\w:<>&* ]* \w+\(.*\) \{)", re.MULTILINE)


def position(block: Block, lines_down: int = 0) -> str:
    return f'#line {block.line + lines_down} "{block.page}"'


def includes(block: Block) -> list[str]:
    return [f"{position(block, n)}\n{line}" for n, line in enumerate(block.code.splitlines()) if INCLUDE.match(line)]


def body(block: Block) -> str:
    code = f"{position(block)}\n{INCLUDE.sub('', block.code)}"
    if not DEFINES_FUNCTION.search(block.code):
        code = f"auto snippet() {{\n{code}}}\n"
    page = re.sub(r"\W", "_", block.page.stem.lower())
    return f"namespace manual::{page}_page::line_{block.line} {{\n{code}}}"


def unit(snippets: list[Block]) -> str:
    # These declare nothing. The first two need further libraries, and the others are the runtime of compiled mode.
    left_out = ("graph/archive.hpp", "graph/parquet.hpp", "src.hpp", "transport/src.hpp")
    library = [f"#include <gangway/{name}>" for name in public_headers() if name not in left_out]
    context = f'#include "{Path(__file__).resolve().with_name("context.hpp")}"'
    own = [line for snippet in snippets for line in includes(snippet)]
    return "\n".join([*library, context, *own, *map(body, snippets), ""])


def main() -> int:
    snippets = [block for page in manual() for block in blocks(page) if block.language == "cpp"]
    print(f"compiling {len(snippets)} snippets", flush=True)
    command = [*sys.argv[1:], "-fsyntax-only", "-x", "c++", "-"]
    return subprocess.run(command, input=unit(snippets).encode()).returncode if snippets else 1


if __name__ == "__main__":
    sys.exit(main())
