#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gangway/cluster/tf_config.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/slots.hpp>
#include <gangway/elastic/detail/driver/state/host_table.hpp>
#include <gangway/elastic/detail/protocol/message.hpp>
#include <gangway/net/detail/host_and_port.hpp>

namespace gangway::detail::control {

/// What to tell each of a gang's workers, which come in rank order. Nothing until the agents have found ports.
std::optional<std::vector<rank_env>> gang_places(const registry& job, host_roll& roll,
                                                 const std::vector<worker_record*>& workers);

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/driver/membership/restart_env.ipp>
#endif
