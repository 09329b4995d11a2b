#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include <gangway/elastic/detail/driver/failover/job_record.hpp>
#include <gangway/elastic/result.hpp>

#include "sim/violation.hpp"

namespace sim {

/// Checks the guarantees that span several drivers.
class failover_checker {
 public:
  std::set<std::string>
      hit_hosts;             ///< A driver there was hit or replaced, or a fault has cut a member off from its group.
  bool has_outcome = false;  ///< The saved record says that the job has ended.

  void started(std::uint32_t worker) { require(ids_.insert(worker).second, "a worker's ID is never used again"); }

  /// A successor has begun a role's first generation. A commit that was under way may still end, but no other.
  void superseded(std::uint64_t generation) { last_commits_.try_emplace(generation); }

  void committed(std::uint64_t generation, std::uint64_t number) {
    const auto found = last_commits_.find(generation);
    if (found == last_commits_.end()) return;
    require(found->second.value_or(number) >= number, "the generations of two drivers never work at once");
    found->second = found->second.value_or(number);
  }

  void killed_or_orphaned_on(const std::string& host) const {
    require(has_outcome || hit_hosts.contains(host), "workers outlive their driver");
  }

  void recorded(const gangway::detail::control::job_record& record) {
    has_outcome = record.has_ended;
    require(std::exchange(resets_, record.resets) <= record.resets, "the count of resets carries on");
    std::map<std::string, int> blacklistings;
    for (const auto& host : record.hosts) blacklistings[host.name] = host.times_blacklisted;
    for (const auto& [host, times] : std::exchange(blacklistings_, blacklistings)) {
      require(blacklistings[host] >= times, "the blacklist carries on");
    }
  }

  void ended(const gangway::job_result& result) {
    // A failure's root cause can still change after the last save that succeeds.
    const std::string text = result.output + (result.failure ? "failed" : "");
    require(result_.value_or(text) == text, "a result that is reported twice is the same");
    result_ = text;
  }

 private:
  std::set<std::uint32_t> ids_;
  std::map<std::uint64_t, std::optional<std::uint64_t>> last_commits_;  ///< By generation.
  std::optional<std::string> result_;
  int resets_ = 0;
  std::map<std::string, int> blacklistings_;
};

}  // namespace sim
