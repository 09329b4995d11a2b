#pragma once

// How a benchmark reports. Each figure is one line of standard output, with tabs between its fields:
//
//     figure  TABLE  LABEL=VALUE;LABEL=VALUE  WHO  VALUE  UNIT  [TARGET  [RATIO]]
//
// A table and its labels name a row, whose figures may come from several programs. report.py ignores every other line,
// and takes the median of a figure that is printed again. A benchmark fails on a wrong answer, never on a missed
// target. Where Gangway and a peer were timed as a pair, RATIO is Gangway's time over the peer's in that pair, and the
// median of those stands in for the ratio of the medians.

#include <algorithm>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

namespace support {

/// One row of a table in docs/performance.md. Its figures are costs, such as time or memory: less is better.
struct row {
  std::string table;
  std::string labels;  ///< As in "Call=allreduce;Size=4 KiB". Each label is a column.
  std::string unit;

  /// Gangway's figure, and the most that it may be.
  void ours(double value, std::optional<double> limit = {}) const { beside("Gangway", value, limit); }

  /// Gangway's median, 99.9th percentile and worst case, of calls that were timed one by one. The limit is on the
  /// worst.
  void latencies(std::vector<double> samples, std::optional<double> limit = {}) const {
    std::ranges::sort(samples);
    ours(samples[samples.size() / 2]);
    if (samples.size() >= 1000) beside("99.9th percentile", samples[samples.size() * 999 / 1000]);
    beside("Worst", samples.back(), limit);
  }

  /// A peer's or a baseline's figure, and the most that Gangway's may be as a multiple of it: 0.5 is twice as fast.
  void beside(const std::string& who, double value, std::optional<double> target = {}) const {
    std::printf("figure\t%s\t%s\t%s\t%.6g\t%s", table.c_str(), labels.c_str(), who.c_str(), value, unit.c_str());
    if (target) std::printf("\t%.6g", *target);
    std::puts("");
    std::fflush(stdout);
  }
};

}  // namespace support
