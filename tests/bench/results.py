"""The figures behind docs/performance.md: read from the benchmarks' output (see figures.hpp), and kept between runs."""

import statistics
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

OURS = "Gangway"
# Further figures of our own, which are compared with nothing.
TAILS = ("99.9th percentile", "Worst")


class Figure(NamedTuple):
    value: float
    unit: str
    target: float | None
    ratio: float | None  # Ours over this, where the two were timed in pairs.


@dataclass
class Row:
    labels: dict[str, str]
    figures: dict[str, Figure] = field(default_factory=dict)

    @property
    def ours(self):
        return self.figures[OURS]

    def measure(self, who):
        """What a figure's target bounds: our own value, or ours as a multiple of another's."""
        if who in (OURS, *TAILS):
            return self.figures[who].value
        return self.figures[who].ratio or self.ours.value / self.figures[who].value

    def misses(self, who):
        target = self.figures[who].target
        return target is not None and self.measure(who) > target


class Results:
    def __init__(self, file):
        self.file = file
        self.versions = {}
        self.runs = {}  # (compiler, part) -> (table, labels, who) -> Figure
        run = None
        for line in file.read_text(encoding="utf-8").splitlines() if file.exists() else []:
            kind, *fields = line.split("\t")
            if kind == "version":
                self.versions[fields[0]] = fields[1]
            elif kind == "run":
                run = self.runs[tuple(fields)] = {}
            else:
                run[tuple(fields[:3])] = parse_figure(*fields[3:])

    def add(self, compiler, part, log):
        """Replaces whatever that part gave before with that compiler."""
        samples = defaultdict(list)
        for number, line in enumerate(log.read_text(encoding="utf-8").splitlines(), 1):
            kind, *fields = line.split("\t")
            try:
                if kind == "version":
                    self.versions[fields[0]] = fields[1]
                elif kind == "figure":
                    samples[tuple(fields[:3])].append(parse_figure(*fields[3:]))
            except (IndexError, TypeError, ValueError):
                sys.exit(f"{log}:{number}: not a {kind} as figures.hpp describes it: {line}")
        self.runs[compiler, part] = {key: median_of(same) for key, same in samples.items()}

    def save(self):
        lines = [("version", *each) for each in self.versions.items()]
        for run, figures in self.runs.items():
            lines.append(("run", *run))
            for key, (value, unit, *optional) in figures.items():
                more = ["" if each is None else f"{each:.4g}" for each in optional]
                lines.append(("figure", *key, f"{value:.4g}", unit, *more))
        self.file.write_text("".join("\t".join(line).rstrip("\t") + "\n" for line in lines), encoding="utf-8")

    def tables(self, compiler):
        """table -> labels -> Row, in the order printed. A row that has only peers' figures is left out."""
        rows = {}
        for (run_compiler, _), figures in self.runs.items():
            for (table, labels, who), figure in figures.items() if run_compiler == compiler else ():
                row = Row(dict(label.split("=", 1) for label in labels.split(";")))
                rows.setdefault((table, labels), row).figures[who] = figure
        tables = {}
        for (table, labels), row in rows.items():
            if OURS in row.figures:
                tables.setdefault(table, {})[labels] = row
        return tables


def parse_figure(value, unit, target="", ratio=""):
    return Figure(float(value), unit, float(target) if target else None, float(ratio) if ratio else None)


def median_of(same):
    ratios = [each.ratio for each in same if each.ratio]
    value = statistics.median(each.value for each in same)
    return same[0]._replace(value=value, ratio=statistics.median(ratios) if ratios else None)
