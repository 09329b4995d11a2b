// Times range_index beside std::upper_bound, and beside copying the IDs, which shows what memory alone costs.
// Usage: bench_range_index [KERNEL]. Fails on a wrong answer or a missed target.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <random>
#include <string_view>
#include <vector>

#include <gangway/lookup/range_index.hpp>

#include "bench/timing.hpp"
#include "lookup/range_tables.hpp"

namespace gw = gangway;

namespace {

constexpr std::size_t id_count = 8'000'000;

enum class table { even, skewed };

template <class Id>
bool run_row(table kind, std::size_t ranges, gw::simd kernel) {
  const bool even = kind == table::even;
  std::mt19937_64 random{ranges};
  const auto ends = even ? support::even_ends<Id>(ranges, random) : support::skewed_ends<Id>(ranges, random);
  const auto ids =
      even ? support::uniform_ids(ends.back(), id_count, random) : support::ids_by_range(ends, id_count, random);
  const gw::range_index<Id> index{ends, kernel};
  std::vector<std::uint32_t> expected(id_count);
  std::vector<std::uint32_t> found(id_count);

  const auto ns_an_id = [](int runs, auto work) { return support::best_seconds_of(runs, work) * 1e9 / id_count; };
  const auto one_by_one = [&](int runs, auto& answers, auto answer) {
    return ns_an_id(runs, [&] { std::ranges::transform(ids, answers.begin(), answer); });
  };
  const double standard = one_by_one(2, expected, [&](Id id) { return support::range_by_upper_bound(ends, id); });
  const double single = one_by_one(2, found, [&](Id id) { return index.find(id); });
  bool right = found == expected;
  const double copy = one_by_one(20, found, [](Id id) { return static_cast<std::uint32_t>(id); });
  const double batch = ns_an_id(20, [&] { index.find(ids, found); });
  right = right && found == expected;

  const double target = even ? 12 : 3;
  const bool fast = standard / batch >= target;
  const char* verdict = fast ? "met" : "MISSED";
  std::printf("%4zu  %-6s %7zu %12.2f %7.2f %7.2f %6.2f %8.1fx %6.0fx  %s\n", 8 * sizeof(Id), even ? "even" : "skewed",
              ranges, standard, single, batch, copy, standard / batch, target, right ? verdict : "WRONG ANSWERS");
  return right && fast;
}

}  // namespace

int main(int argc, char** argv) try {
  gw::simd kernel = gw::best_simd();
  if (argc > 1) {
    const auto* named = std::ranges::find(gw::simd_kernels, std::string_view{argv[1]}, gw::name_of);
    if (named == gw::simd_kernels.end()) {
      std::fputs("usage: bench_range_index [scalar|neon|avx2|avx512]\n", stderr);
      return 2;
    }
    kernel = *named;
  }
  std::printf("%s kernel, %zu IDs a call, in ns an ID\n", std::string{gw::name_of(kernel)}.c_str(), id_count);
  std::puts("bits  table   ranges  upper_bound  single   batch   copy  speed-up  target");
  bool passed = true;
  for (const auto run : {run_row<std::int64_t>, run_row<std::int32_t>}) {
    for (const table kind : {table::even, table::skewed}) {
      for (const std::size_t ranges : {8, 64, 1024, 65536}) passed &= run(kind, ranges, kernel);
    }
  }
  return passed ? 0 : 1;
} catch (const gw::error& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
