#pragma once

#include <cstdio>
#include <optional>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/launch/detail/pulse.hpp>

namespace gangway::detail {

/// The processes that one `run_processes` has started, by rank.
class local_ranks {
 public:
  /// What a complaint starts with. All members fail with the same cause, which is told once, by whoever found it.
  static constexpr char own_finding = '!';
  static constexpr char heard_from_others = '~';

  explicit local_ranks(const group_options& options) : options_{options} {}

  void start(command what);

  /// Waits for all, or until soon after one has failed or frozen. Says whether all succeeded.
  bool wait();

 private:
  /// How long the member that found the cause of a failure gets to tell it, and the others then to end by themselves.
  static constexpr std::chrono::seconds time_to_explain{10};
  static constexpr std::chrono::seconds time_to_wind_up{2};

  struct started {
    child_process process;
    pulse::monitor line;
  };

  void collect_ended();

  void find_frozen();

  void explain(const std::string& cause);

  group_options options_;
  std::vector<started> ranks_;
  std::vector<pollfd> running_;
  std::optional<deadline> wind_up_;
  bool explained_ = false;
  std::string hearsay_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/local_ranks.ipp>
#endif
