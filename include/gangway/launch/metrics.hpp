// A job's status for Prometheus.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/elastic/status.hpp>

namespace gangway {

/// The status in Prometheus' text format. docs/seeing.md lists the metrics.
std::string to_metrics(const job_status& status);

/// Serves `to_metrics(status())` over HTTP at `/metrics`, on a thread of its own, to anybody who can connect.
class metrics_server {
 public:
  /// `address` is `PORT`, which means loopback, or `ADDRESS:PORT`. Port 0 picks a free one. Throws
  /// `errc::invalid_argument` for any other text, and `errc::system` if it cannot listen there.
  metrics_server(std::string_view address, std::function<job_status()> status, port_range ports = {});
  metrics_server(const metrics_server&) = delete;
  metrics_server& operator=(const metrics_server&) = delete;
  ~metrics_server();

  /// Such as `http://127.0.0.1:9400/metrics`.
  const std::string& url() const { return url_; }

 private:
  class impl;
  std::unique_ptr<impl> impl_;
  std::string url_;
};

/// Extends `options.on_start` to run a `metrics_server` for the job, and to print its URL on standard error. It runs
/// only in the driver, until the last copy of the options is destroyed. A malformed `address` throws at once.
void add_metrics_server(job_options& options, std::string_view address);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/metrics.ipp>
#endif
