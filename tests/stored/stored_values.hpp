// The types and values of the checkpoints in release-0.1/checkpoints. That release wrote the files, so neither may
// change.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include <gangway/elastic/state.hpp>

namespace stored {

/// Its hooks store the fields in another order than memory has them.
struct counter {
  std::int8_t kind = 0;
  std::int64_t count = 0;

  void save(gangway::state_writer& out) const { out(count, kind); }
  void load(gangway::state_reader& in) { in(count, kind); }
  bool operator==(const counter&) const = default;
};

struct layer {
  std::string name;
  std::vector<float> weights;
  bool operator==(const layer&) const = default;
};

inline void save_state(gangway::state_writer& out, const layer& value) { out(value.name, value.weights); }
inline void load_state(gangway::state_reader& in, layer& value) { in(value.name, value.weights); }

/// Hooks inside hooks, directly and through standard types.
struct network {
  counter steps;
  std::vector<layer> layers;
  std::array<counter, 2> pair_of_counters;
  std::optional<counter> best;
  std::map<std::string, layer> by_name;

  void save(gangway::state_writer& out) const { out(steps, layers, pair_of_counters, best, by_name); }
  void load(gangway::state_reader& in) { in(steps, layers, pair_of_counters, best, by_name); }
  bool operator==(const network&) const = default;
};

inline network sample_network() {
  return {{1, 1200}, {{"input", {0.5F, -1}}, {"empty", {}}}, {{{2, -3}, {4, 5}}}, counter{6, 7}, {{"out", {"o", {8}}}}};
}

/// Trivially copyable and without hooks, so format 1 holds its bytes, padding included, and never calls `counter`'s
/// hooks.
struct plain_with_hooked_member {
  std::int16_t epoch = 0;
  counter steps;
  std::optional<double> loss;
  bool operator==(const plain_with_hooked_member&) const = default;
};

inline plain_with_hooked_member sample_plain() { return {3, {9, 1'000'000'007}, 0.125}; }

using maps = std::tuple<std::map<int, double>, std::unordered_map<std::string, std::vector<int>>,
                        std::map<std::int8_t, std::map<std::int64_t, std::set<char>>>,
                        std::vector<std::pair<std::int8_t, std::int64_t>>, std::vector<plain_with_hooked_member>>;

inline maps sample_maps() {
  return {{{-1, 0.25}, {7, 1e300}},
          {{"a", {1, 2}}, {"", {}}, {"c", {3}}},
          {{1, {{10, {'x', 'y'}}, {11, {}}}}},
          {{1, 2}, {3, 4}},
          {sample_plain(), {}}};
}

/// The manual's example. The file has 300 of 1,000 items taken, and their sum in `found`.
struct search {
  gangway::work_items items{1000};
  long found = 0;
};

}  // namespace stored
