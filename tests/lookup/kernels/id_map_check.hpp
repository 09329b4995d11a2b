#pragma once

// Compares id_map's batch calls, which run in a SIMD kernel, with the ranges that the map was built from.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <gangway/lookup/id_map.hpp>

namespace support {

class id_map_check {
 public:
  /// Assigns the ranges to three types at random, except that the second range is a gap.
  id_map_check(const std::vector<std::int64_t>& ends, gangway::simd kernel, std::mt19937_64& random)
      : in_gap_{ends[0]}, name_{std::string{name_of(kernel)} + ", " + std::to_string(ends.size()) + " ranges"} {
    std::vector<std::vector<gangway::id_range>> ranges(3);
    std::vector<std::int64_t> counts(ranges.size());
    for (std::size_t i = 0; i < ends.size(); i += i == 0 ? 2 : 1) {
      const auto type = static_cast<std::uint32_t>(i == 0 ? 0 : random() % ranges.size());
      const auto range = ranges[type].emplace_back(gangway::id_range{i == 0 ? 0 : ends[i - 1], ends[i]});
      for (const auto step : {std::int64_t{0}, static_cast<std::int64_t>(random() % range.size()), range.size() - 1}) {
        known_.push_back({range.begin + step, {type, counts[type] + step}});
      }
      counts[type] += range.size();
    }
    std::ranges::shuffle(known_, random);
    map_ = gangway::id_map{ranges, kernel};
  }

  /// The outputs start at the given offsets in their arrays. Their alignment decides whether stores are streamed.
  void to_typed(std::size_t count, std::size_t types_skip, std::size_t ids_skip) const {
    std::vector<std::int64_t> ids = global_ids(count);
    std::vector<std::uint32_t> types(types_skip + count);
    std::vector<std::int64_t> typed(ids_skip + count);
    map_.to_typed(ids, std::span{types}.subspan(types_skip), std::span{typed}.subspan(ids_skip));
    for (std::size_t i = 0; i < count; ++i) {
      const gangway::typed_id found{types[types_skip + i], typed[ids_skip + i]};
      require(found == known_[i % known_.size()].typed, "wrong typed ID");
    }
  }

  void to_global(std::size_t count) const {
    std::vector<known_id> of_type = known_;
    std::erase_if(of_type, [](const known_id& each) { return each.typed.type != 0; });
    std::vector<std::int64_t> typed(count);
    for (std::size_t i = 0; i < count; ++i) typed[i] = of_type[i % of_type.size()].typed.id;
    std::vector<std::int64_t> ids(1 + count);
    map_.to_global(0, typed, std::span{ids}.subspan(1));
    for (std::size_t i = 0; i < count; ++i) require(ids[1 + i] == of_type[i % of_type.size()].id, "wrong global ID");
  }

  /// Runs in place: a kernel that stored before checking would overwrite the invalid ID and report another.
  void gap_at_each_place(std::size_t count) const {
    std::vector<std::uint32_t> types(count);
    for (std::size_t place = 0; place < count; ++place) {
      std::vector<std::int64_t> ids = global_ids(count);
      ids[place] = in_gap_;
      std::string message;
      try {
        map_.to_typed(ids, types, ids);
      } catch (const gangway::error& failure) {
        message = failure.what();
      }
      require(message.starts_with("ID " + std::to_string(in_gap_) + " lies in a gap"),
              "no error that names the ID in the gap");
    }
  }

 private:
  struct known_id {
    std::int64_t id;
    gangway::typed_id typed;
  };

  std::vector<std::int64_t> global_ids(std::size_t count) const {
    std::vector<std::int64_t> ids(count);
    for (std::size_t i = 0; i < count; ++i) ids[i] = known_[i % known_.size()].id;
    return ids;
  }

  void require(bool holds, const char* fault) const {
    if (!holds) throw std::runtime_error{"id_map, " + name_ + ": " + fault};
  }

  std::int64_t in_gap_;
  std::string name_;
  std::vector<known_id> known_;
  gangway::id_map map_;
};

}  // namespace support
