#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/detail/kubernetes_api.hpp>
#include <gangway/discovery/detail/kubernetes_pods.hpp>
#include <gangway/discovery/kubernetes_options.hpp>
#include <gangway/net/detail/http/response.hpp>

namespace gangway::detail {

/// A local cache of a job's pods, kept current by list and watch. After any failure of the watch it lists again. It has
/// no thread: events wait in the socket until the next call.
class kubernetes_informer {
 public:
  explicit kubernetes_informer(const discovery::kubernetes_options& options);

  /// The pods that have an address and are not terminating, sorted by index and then by name.
  std::vector<pod> pods(deadline until, const std::stop_token& cancel);

  /// Returns when the result of `pods` may have changed, or at the deadline.
  void wait_for_event(deadline until) { apply_events(std::min(until, watch_deadline_), until, {}); }

 private:
  bool reads_slices() const { return !options_.service.empty(); }

  http_request request(const std::string& query) const;

  void update_object(const json_value& object);

  void list(deadline until, const std::stop_token& cancel);

  void start_watch(deadline until, const std::stop_token& cancel);

  /// Applies the events that have arrived, waiting for the first until `first_by`.
  void apply_events(deadline first_by, deadline until, const std::stop_token& cancel);

  /// Returns false for an ERROR event, which is how a watch reports that its resource version has expired.
  bool apply(const json_value& event);

  void invalidate();

  /// Merges the copies of each pod. It is in one EndpointSlice per address family, and in more while slices change.
  std::vector<pod> merged() const;

  discovery::kubernetes_options options_;
  kubernetes_api api_;
  std::map<std::string, std::vector<pod>> objects_;
  std::string resource_version_;  ///< Of `objects_`; empty if they are stale.
  std::unique_ptr<http_response> watch_;
  deadline watch_deadline_ = clock::now();
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/kubernetes_informer.ipp>
#endif
