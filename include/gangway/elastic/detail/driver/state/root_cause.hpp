#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/state/failure_tracker.hpp>
#include <gangway/elastic/detail/driver/state/worker_record.hpp>

namespace gangway::detail::control {

/// A worker's recorded traceback, or else its last lines, as indented lines that each start with a newline.
std::string last_words(const worker_record& worker);

/// Whether a worker's error is what Gloo, NCCL or PyTorch's store say when another rank has failed or hangs.
bool blames_peer(const worker_record& worker);

/// Finds the rank that failed first in one attempt of a gang. That is often not the first to exit: a rank that raises
/// an exception closes its connections at once, and its peers may be gone before it has flushed its logs.
class root_cause_search {
 public:
  /// If a `machine` is given, it replaces the name "localhost", which would mislead on the other hosts.
  explicit root_cause_search(std::string machine = {}) : machine_{std::move(machine)} {}

  /// Takes each worker that is gone. If its host was lost, `host_last_heard` is set.
  void add(const worker_record& worker, std::optional<clock::time_point> host_last_heard);

  /// Returns the root cause among the workers so far, if any has failed, and forgets them.
  std::optional<failure_report> take();

 private:
  /// From the most likely cause to the least.
  enum class evidence : std::uint8_t { failed, printed_exception, blames_peer, none };

  struct suspect {
    evidence kind = evidence::none;
    clock::time_point at;  ///< When it failed, or else when it last printed.
    failure_report report;
  };

  std::string machine_;
  std::vector<suspect> suspects_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/state/root_cause.ipp>
#endif
