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
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/discovery/detail/kubernetes_pods.hpp>
#include <gangway/discovery/kubernetes_options.hpp>
#include <gangway/net/detail/http/client.hpp>

namespace gangway::detail {

/// A copy of what the API server says about a job's pods. It lists once and then watches; whatever goes wrong with the
/// watch, it lists again. It has no thread: events wait in the socket until it is next asked.
class kubernetes_mirror {
 public:
  explicit kubernetes_mirror(const discovery::kubernetes_options& options);

  /// The pods that have an address and are not ending, by index and then by name.
  std::vector<pod> pods(deadline until, const std::stop_token& cancel);

  /// Returns when `pods` may have something new to say, or at the deadline.
  void await_news(deadline until) { follow(std::min(until, watch_overdue_), until, {}); }

 private:
  std::chrono::seconds watch_length() const { return std::chrono::ceil<std::chrono::seconds>(options_.watch_timeout); }

  static std::string server();

  /// Read each time, since the kubelet replaces the token before it expires.
  std::string account_file(const char* name) const;

  bool reads_slices() const { return !options_.service.empty(); }

  http_request request(const std::string& query) const;

  void record(const json_value& object);

  void list(deadline until, const std::stop_token& cancel);

  void start_watch(deadline until, const std::stop_token& cancel);

  /// Applies the events that have come, waiting for the first until `first_by`.
  void follow(deadline first_by, deadline until, const std::stop_token& cancel);

  /// False for an error, which is how a watch says that its version has expired.
  bool apply(const json_value& event);

  void forget();

  /// A pod is in one slice for each family of addresses, and in more while the slices are being rearranged.
  std::vector<pod> merged() const;

  discovery::kubernetes_options options_;
  http_client http_;
  std::map<std::string, std::vector<pod>> objects_;
  std::string version_;  ///< Of `objects_`; empty if they are not to be trusted.
  std::unique_ptr<http_response> watch_;
  deadline watch_overdue_ = clock::now();
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/detail/kubernetes_mirror.ipp>
#endif
