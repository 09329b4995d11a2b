#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/group/detail/endpoint/mesh_plan.hpp>

namespace gangway::detail {

// These keys are not under "gangway/", where a key ends with the connection of the member that set it.

GANGWAY_INLINE std::string directory_epoch::exchanged_key(const std::string& job) const {
  return fmt::format("gangway-mesh/{}/{}/exchanged", job, exchanged_in);
}

GANGWAY_INLINE std::string directory_epoch::key_of(const std::string& job, int number) const {
  if (number < first_joiner) return exchanged_key(job);
  return fmt::format("gangway-mesh/{}/{}/joiner/{}", job, exchanged_in, number);
}

GANGWAY_INLINE void mesh_plan::add_rank(int number_or_last_rank, bool is_last_rank) {
  const bool continues = !runs.empty() && runs.back().is_of_last_ranks == is_last_rank &&
                         runs.back().first + runs.back().count == number_or_last_rank;
  if (!continues) runs.push_back({number_or_last_rank, 0, is_last_rank});
  ++runs.back().count;
}

GANGWAY_INLINE std::vector<int> mesh_plan::numbers(std::span<const int> last) const {
  std::vector<int> all;
  for (const auto [first, count, is_of_last_ranks] : runs) {
    if (first < 0 || (is_of_last_ranks && count > std::ssize(last) - first)) {
      fail(errc::protocol, "protocol error: a roster takes {} members from {} on, of {}", count, first, last.size());
    }
    for (int step = 0; step < count; ++step) all.push_back(is_of_last_ranks ? last[first + step] : first + step);
  }
  return all;
}

}  // namespace gangway::detail
