"""Usage: refusals_test.py COMPILER [FLAG...]

What holds an address must not compile, in a state or in a collective, and the compiler must name the member. The cases
share one unit, since the library costs far more to parse than they do.
"""

import re
import subprocess
import sys

PRELUDE = """
#include <map>
#include <memory>
#include <system_error>
#include <gangway/elastic/state.hpp>
namespace gw = gangway;
extern gw::process_group group;
struct hooked {
  int* not_saved;
  void save(gw::state_writer&) const;
  void load(gw::state_reader&);
};
struct base { int number; };
"""

MANY = "".join(f"int m{n};" for n in range(70))
SAVED = "void use_{n}() {{ gw::state<std::map<int, std::optional<case_{n}>>> state; }}"
SENT = "void use_{n}(std::span<case_{n}> data) {{ group.broadcast(data, 0); }}"

# The use, the rest of the struct's definition, and what the line that fails must show. None means that it compiles.
CASES = [
    (SAVED, "{ int step; const char* pointer; }", "pointer"),
    (SAVED, "{ std::string_view text_view; double loss; }", "text_view"),
    (SAVED, "{ struct inner { int a[3]; std::span<int> deep_span; }; std::vector<inner> items; }", "deep_span"),
    (SAVED, "{ std::variant<int, void*> choice; }", "choice"),
    (SAVED, "{ std::vector<int>::iterator position; }", "position"),
    (SAVED, "{ void (*callbacks[2])(); }", "callbacks"),
    (SAVED, "{ std::error_code problem; }", "problem"),
    (SAVED, "{ std::unique_ptr<int> owned; }", "owned"),
    (SAVED, "{ int bits : 3; int* after_bit_field; }", r"case_\d+, 2"),
    (SAVED, "{ int first; int& reference; }", r"case_\d+, 2"),
    (SAVED, ": base { char* beside_a_base; }", r"case_\d+"),
    (SAVED, ": base { hooked beside_a_base; }", r"case_\d+"),
    (SAVED, ": base { struct inner { int a; int* b; } last; " + MANY + " }", r"case_\d+"),
    (SAVED, "{ hooked fine[2]; std::string text; }", None),
    (SENT, "{ double value; std::array<std::optional<int*>, 2> sent_pointer; }", "sent_pointer"),
    (SENT, "{ std::string_view sent_view; }", "sent_view"),
    (SENT, "{ hooked with_hooks; }", "not_saved"),
    (SENT, "{ std::optional<int> a; int b[2000]; int c : 2; union { int d; float e; }; }", None),
]


def main() -> int:
    lines = [f"struct case_{n} {body}; {use.format(n=n)}" for n, (use, body, _) in enumerate(CASES)]
    is_clang = b"clang" in subprocess.run([sys.argv[1], "--version"], capture_output=True, check=True).stdout
    command = [*sys.argv[1:], "-fsyntax-only", *(["-ferror-limit=0"] if is_clang else []), "-x", "c++", "-"]
    output = subprocess.run(command, input=PRELUDE + "\n".join(lines), capture_output=True, text=True).stderr
    refusals = [line for line in output.splitlines() if "is_allowed<" in line and "|" not in line]
    expected = [(n, shown) for n, (_, _, shown) in enumerate(CASES) if shown]
    problems = [
        f"case {n} is not refused by name"
        for n, shown in expected
        if not any(re.search(shown.replace(r"\d+", str(n)) + r"\b", line) for line in refusals)
    ]
    if output.count("error: ") != len(expected):
        problems.append(f"{output.count('error: ')} errors for {len(expected)} faults")
    if problems:
        print(output, *problems, sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
