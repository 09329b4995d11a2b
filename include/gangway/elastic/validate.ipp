#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/driver/scheduling/placement_spec.hpp>
#include <gangway/elastic/validate.hpp>
#include <gangway/placement/detail/model/node_resources.hpp>

namespace gangway::detail::control {

inline void validate_node(node given) {
  if (given.name.empty()) given.name = "*";
  placing::node_resources::of(given);
  if (given.resources.contains(slot_resource)) {
    fail(errc::invalid_argument, "a host's slots come from discovery, and cannot be configured as a resource");
  }
}

inline void validate_role(const role& given) {
  const std::string name = excerpt(given.name);
  const auto reject = [&](std::string_view flaw) { fail(errc::invalid_argument, "role {}: {}", name, flaw); };
  if (!is_identifier(given.name)) reject("a name must be a letter followed by letters, digits and _");
  if (given.min_workers < 1) reject(fmt::format("the minimum size must be at least 1, but is {}", given.min_workers));
  if (given.max_workers < given.min_workers) {
    reject(fmt::format("the maximum size is under the minimum ({} < {})", given.max_workers, given.min_workers));
  }
  if (given.start_workers > given.max_workers) {
    reject(fmt::format("the starting size is over the maximum ({} > {})", given.start_workers, given.max_workers));
  }
  if (given.spares < 0) reject(fmt::format("the number of spares is negative ({})", given.spares));
  if (given.size_multiple < 1) {
    reject(fmt::format("the size multiple must be at least 1, but is {}", given.size_multiple));
  }
  if (fitting_size(given, unlimited) < given.min_workers) {
    reject(fmt::format("no size from {} to {} is a multiple of {}", given.min_workers, given.max_workers,
                       given.size_multiple));
  }
  static_cast<void>(placement_spec{given});  // The constructor checks the placement.
}

inline void validate_duration(std::string_view name, std::optional<duration> length) {
  if (!length || (*length >= std::chrono::milliseconds{1} && *length <= std::chrono::years{50})) return;
  fail(errc::invalid_argument, "{} must lie between a millisecond and 50 years, but is {:g} s", name,
       in_seconds(*length));
}

}  // namespace gangway::detail::control

namespace gangway {

GANGWAY_INLINE void validate(const job_options& options) {
  namespace control = detail::control;
  const auto require = [](bool holds, std::string_view rule) {
    if (!holds) detail::fail(errc::invalid_argument, "{}", rule);
  };
  std::set<std::string> names;
  bool has_main_role = false;
  for (const role& each : roles_of(options)) {
    control::validate_role(each);
    require(names.insert(each.name).second, "two roles are named " + detail::excerpt(each.name));
    has_main_role |= !each.auxiliary;
  }
  for (const node& each : options.nodes) control::validate_node(each);
  require(options.roles.empty() || !control::asks_for_placement(options.placement),
          "in a job with roles, each role has its own placement: leave job_options::placement unset");
  const role unset;
  require(options.roles.empty() || detail::sizes_in(options) == detail::sizes_in(unset),
          "in a job with roles, each role has its own sizes: leave those of job_options unset");
  require(has_main_role, "a job needs a role that is not auxiliary");
  require(options.reset_limit.value_or(0) >= 0, "the reset limit is negative");
  require(options.host_failure_limit >= 1 && options.job_failure_limit >= 1, "a failure limit must be at least 1");
  control::validate_duration("backoff", options.backoff);
  control::validate_duration("call_timeout", options.call_timeout);
  control::validate_duration("discovery_interval", options.discovery_interval);
  control::validate_duration("elastic_timeout", options.elastic_timeout);
  control::validate_duration("grace_period", options.grace_period);
  control::validate_duration("heartbeat_timeout", options.heartbeat_timeout);
  control::validate_duration("progress_timeout", options.progress_timeout);
  control::validate_duration("stable_after", options.stable_after);
  control::validate_duration("start_timeout", options.start_timeout);
  options.ports.validate();
  static_cast<void>(host_manager{options.cooldown});  // The constructor checks the range.
}

}  // namespace gangway
