#pragma once

#include <cstdint>
#include <random>

#include <gangway/graph/detail/import/splitmix64.hpp>

namespace gangway::detail {

/// Random numbers that are the same with every compiler, so that a seed always gives the same files. The standard
/// specifies the output of `mt19937_64`, but not of its distributions.
class portable_random {
 public:
  explicit portable_random(std::uint64_t seed) : engine_{seed} {}

  std::uint64_t below(std::uint64_t limit) { return scale_to_range(limit, engine_()); }

 private:
  std::mt19937_64 engine_;
};

}  // namespace gangway::detail
