#pragma once

#include <optional>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/driver/state/host_table.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>

namespace gangway::detail::control {

/// The values behind a gang's environment variables (ranks, master address, TF_CONFIG), for `workers` in rank order.
/// Empty until the agents have reserved the ports that the gang needs.
std::optional<std::vector<rank_env>> rank_environment(const driver_state& job, host_table& table,
                                                      const std::vector<worker_record*>& workers);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/rank_environment.ipp>
#endif
