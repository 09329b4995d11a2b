"""The manual's links lead somewhere, and its reference lists exactly what the public headers declare."""

import re
import tempfile
import unittest
from pathlib import Path

from pages import ROOT, blocks, line_at, manual, prose, public_headers

LINK = re.compile(r"\]\(((?!https?:)[^)#]*)(?:#([^)]*))?\)")
DETAIL = re.compile(r"^namespace ((?:\w+::)*detail(?:::\w+)*) \{$.*?^\}  // namespace \1$", re.MULTILINE | re.DOTALL)
SIGNATURE = re.compile(r"(?<=std::function)<.*?\)>")  # Its parentheses would pass for a declaration's.
# The formatter puts what stands at namespace scope at the left margin.
DECLARED = re.compile(
    r"^(?:(?:class|struct|enum class|concept|using) (?:\[\[\w+\]\] )?(?!namespace)(\w++)(?![;:])"
    r"|(?!(?:template|namespace|static_assert|class|struct) )[\w\[][^(=;{\n]* (\w+)(?:\(|;| =|\{))",
    re.MULTILINE,
)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(root: Path) -> list[str]:
    broken = []
    for page in manual(root):
        text = prose(page)
        for link in LINK.finditer(text):
            target = page.parent / link[1] if link[1] else page
            if not target.exists() or (link[2] and link[2] not in anchors(target)):
                broken.append(f"{page.relative_to(root)}:{line_at(text, link.start())}: {link[0][2:-1]}")
    return broken


def public_names(header: Path) -> set[str]:
    text = SIGNATURE.sub("", DETAIL.sub("", header.read_text("utf-8")))
    return {kind or other for kind, other in DECLARED.findall(text)}


def reference_faults(root: Path) -> list[str]:
    """A row of the reference is a header, and then its names, each in backquotes."""
    text = prose(root / "docs/reference.md")
    rows = dict(re.findall(r"^\| `([\w/]+\.hpp)` \|([^|]*)\|", text, re.MULTILINE))
    headers = public_headers(root)
    faults = [f"{name} is listed, but is no public header" for name in rows if name not in headers]
    for name, header in headers.items():
        if name not in rows:
            faults.append(f"{name} has no row")
            continue
        listed = set(re.findall(r"`(?:\w+::)*(\w+)", rows[name]))
        declared = public_names(header)
        faults += [f"{name} declares {each}, which its row lacks" for each in sorted(declared - listed)]
        faults += [f"{name} does not declare {each}" for each in sorted(listed - declared)]
    return faults


class Manual(unittest.TestCase):
    maxDiff = None

    def test_links_resolve(self):
        self.assertEqual(broken_links(ROOT), [])

    def test_the_readme_links_every_page(self):
        linked = {(ROOT / path).resolve() for path, _ in LINK.findall(prose(ROOT / "README.md"))}
        self.assertEqual([page.name for page in manual()[1:] if page not in linked], [])

    def test_no_cpp_block_escapes_the_compiler_by_its_label(self):
        found = [block for page in manual() for block in blocks(page)]
        self.assertEqual([block for block in found if block.language.lower() in ("", "c++", "cxx", "cc", "c")], [])

    def test_the_reference_is_the_public_api(self):
        self.assertEqual(reference_faults(ROOT), [])


class TheChecks(unittest.TestCase):
    def tree(self, files: dict[str, str]) -> Path:
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        return root

    def test_a_missing_page_or_heading_is_found(self):
        readme = "[a](docs/a.md#the-a_b-call)\n```cpp\n[&](int)\n```\n[b](docs/b.md) [c](docs/a.md#comment)\n"
        root = self.tree({"README.md": readme, "docs/a.md": "## The `a_b` call\n```sh\n# comment\n```\n"})
        self.assertEqual(broken_links(root), ["README.md:5: docs/b.md", "README.md:5: docs/a.md#comment"])

    def test_a_name_or_header_on_one_side_only_is_found(self):
        header = (
            "namespace detail {\nstruct hidden {};\n}  // namespace detail\nclass kept {};\ninline int fresh() {}\n"
        )
        reference = "| `a.hpp` | `kept`, `old` | |\n| `gone.hpp` | | |\n"
        root = self.tree({"include/gangway/a.hpp": header, "include/gangway/b.hpp": "", "docs/reference.md": reference})
        expected = [
            "gone.hpp is listed, but is no public header",
            "a.hpp declares fresh, which its row lacks",
            "a.hpp does not declare old",
            "b.hpp has no row",
        ]
        self.assertEqual(reference_faults(root), expected)


if __name__ == "__main__":
    unittest.main()
