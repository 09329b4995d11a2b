#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/result.hpp>

namespace gangway {

/// A short report for people: how long the job ran, its generations, which workers were lost and why, and the time
/// lost to regrouping. Empty if another process was the driver.
std::string summary(const job_result& result);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/summary.ipp>
#endif
