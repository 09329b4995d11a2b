#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/io/control_connection.hpp>
#include <gangway/elastic/status.hpp>

namespace gangway {

/// Asks a running job's driver how things stand.
job_status query_status(const std::string& address, const secret& key, deadline until);

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/query_status.ipp>
#endif
