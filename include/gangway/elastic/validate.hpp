#pragma once

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/options.hpp>

namespace gangway {

/// Checks a job's options as `driver` does, without starting anything. Throws `errc::invalid_argument` for the first
/// mistake that it finds.
void validate(const job_options& options);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/validate.ipp>
#endif
