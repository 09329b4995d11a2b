// Prometheus' text format, version 0.0.4.
#pragma once

#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/status.hpp>

namespace gangway::detail {

/// The metrics of the job and its roles.
std::string job_metrics(const job_status& status);

/// The metrics that have a sample for each worker.
std::string worker_metrics(const std::vector<worker_status>& workers);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/metrics/metrics_text.ipp>
#endif
