#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/counted.hpp>
#include <gangway/elastic/result.hpp>

namespace gangway {
namespace detail {

inline bool broke(const worker_result& worker) { return worker.ending == fate::lost || worker.ending == fate::failed; }

}  // namespace detail

/// A few lines for people: how long the job ran, its generations, who was lost and why, and the time that it cost.
/// Empty where another process drove.
std::string summary(const job_result& result);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/summary.ipp>
#endif
