"""Prints the rows that miss the project's targets, and rewrites the tables and plots of the performance page.

Usage: report.py DOCS_FOLDER [LOG...], where a log is named COMPILER.PART.log. Only g++'s figures are kept and shown. In
the page, a table is generated between `<!-- NAME -->` and `<!-- end -->`; the rest is prose, and stays.
"""

import math
import re
import sys
from pathlib import Path

import plots
from results import OURS, TAILS, Results

# To be slower than one of these is a loss, which the page marks. Other columns are baselines that do less work.
PEERS = ("Open MPI", "Gloo", "numpy", "torch", "Branchless", "upper_bound", "Release")


def number(value, digits=3):
    places = digits - 1 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:,.{max(places, 0)}f}"


def markdown(header, lines, labels):
    """The first `labels` columns are text, and the rest numbers."""
    rule = ["---"] * labels + ["---:"] * (len(header) - labels)
    return "".join("| " + " | ".join(line) + " |\n" for line in [header, rule, *lines])


def cell(row, who):
    if who not in row.figures:
        return ""
    value = number(row.figures[who].value)
    if who in (OURS, *TAILS):
        return value
    if who.startswith(PEERS) and row.measure(who) > 1:
        return f"**{value} ({number(row.measure(who))})**"
    return f"{value} ({number(row.measure(who), 2)})"


def table(rows):
    labels = list(dict.fromkeys(name for row in rows.values() for name in row.labels))
    others = list(dict.fromkeys(who for row in rows.values() for who in row.figures if who != OURS))
    units = {row.ours.unit for row in rows.values()}
    mixed = len(units) > 1
    lines = [
        [row.labels.get(name, "") for name in labels]
        + [row.ours.unit] * mixed
        + [cell(row, who) for who in [OURS, *others]]
        for row in rows.values()
    ]
    ours = OURS if mixed else f"{OURS}, {units.pop()}"
    return markdown(labels + ["Unit"] * mixed + [ours, *others], lines, len(labels) + mixed)


def print_targets(compiler, tables):
    rows = [(name, row) for name, table in tables.items() for row in table.values()]
    bound = [(name, row) for name, row in rows if any(each.target is not None for each in row.figures.values())]
    for name, row in bound:
        for who in filter(row.misses, row.figures):
            what = row.ours.unit if who in (OURS, *TAILS) else f"times {who}"
            measured = f"{number(row.measure(who))} {what}, where the target is {row.figures[who].target:.3g}"
            print(f"Missed with {compiler}: {name}, {', '.join(row.labels.values())}: {measured}")
    met = sum(not any(map(row.misses, row.figures)) for _, row in bound)
    print(f"With {compiler}, {met} of the {len(bound)} rows that have targets meet them all.")


def main(docs, logs):
    folder = docs / "performance"
    folder.mkdir(exist_ok=True)
    kept = Results(folder / "figures.tsv")
    compiler = logs[0].stem.split(".")[0] if logs else "g++"
    for log in logs:
        kept.add(*log.stem.split("."), log)
    print_targets(compiler, kept.tables(compiler))
    if compiler != "g++":
        return
    kept.save()

    results = Results(kept.file)  # As rounded, so that the same figures always give the same page.
    tables = results.tables(compiler)
    blocks = {name: table(rows) for name, rows in tables.items()}
    blocks["machine"] = markdown(["Part", "As measured"], map(list, results.versions.items()), 2)

    def fill(found):
        return f"<!-- {found[1]} -->\n" + blocks.pop(found[1], "Not measured.\n") + "\n<!-- end -->"

    page = docs / "performance.md"
    text = re.sub(r"<!-- ([^>\n]+) -->\n.*?<!-- end -->", fill, page.read_text(encoding="utf-8"), flags=re.DOTALL)
    page.write_text(text, encoding="utf-8")
    plots.draw(tables, folder)
    if blocks:
        sys.exit(f"{page} has no place for the tables {', '.join(blocks)}; their figures are kept")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), [Path(log) for log in sys.argv[2:]])
