#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/options.hpp>

namespace gangway::detail {

GANGWAY_INLINE duration seconds_in_environment(const char* variable, duration otherwise) {
  const char* set = std::getenv(variable);
  const std::string_view text = trim(set != nullptr ? set : "");
  if (text.empty()) return otherwise;
  const double seconds = parse_number(text).value_or(0);
  if (seconds <= 0 || seconds > 1e9) {
    fail(errc::bad_input, "{} should be a positive number of seconds, but is {}", variable, excerpt(text));
  }
  return std::chrono::round<duration>(std::chrono::duration<double>{seconds});
}

GANGWAY_INLINE std::vector<role> roles_of(const job_options& options) {
  if (!options.roles.empty()) return options.roles;
  return {{.min_workers = options.min_workers,
           .max_workers = options.max_workers,
           .start_workers = options.start_workers,
           .size_multiple = options.size_multiple,
           .spares = options.spares,
           .placement = options.placement}};
}

GANGWAY_INLINE bool has_resources(const job_options& options) {
  const auto asks = [](const role& each) { return control::asks_for_placement(each.placement); };
  return !options.nodes.empty() || std::ranges::any_of(roles_of(options), asks);
}

GANGWAY_INLINE std::vector<const node*> settings_for(const job_options& options, const std::string& host) {
  std::vector<const node*> found;
  for (const std::string& name : {std::string{}, host}) {
    for (const node& each : options.nodes) {
      if (each.name == name) found.push_back(&each);
    }
  }
  return found;
}

GANGWAY_INLINE int fitting_size(const role& sizes, int available) {
  return std::min(available, sizes.max_workers) / sizes.size_multiple * sizes.size_multiple;
}

GANGWAY_INLINE int workers_needed(const role& sizes, bool first) {
  const std::int64_t least = first ? std::max(sizes.min_workers, sizes.start_workers) : sizes.min_workers;
  const std::int64_t rounded = (least + sizes.size_multiple - 1) / sizes.size_multiple * sizes.size_multiple;
  return static_cast<int>(std::min<std::int64_t>(rounded, fitting_size(sizes, unlimited)));
}

GANGWAY_INLINE control::seating seating_of(const role& sizes) {
  const std::int64_t most = std::int64_t{sizes.max_workers} + sizes.spares;
  return {sizes.placement, sizes.name, workers_needed(sizes, true),
          sizes.max_workers == unlimited ? std::nullopt : std::optional{most}};
}

GANGWAY_INLINE void validate(node given) {
  if (given.name.empty()) given.name = "*";
  placing::stock::of(given);
  if (given.resources.contains(control::slot_resource)) {
    fail(errc::invalid_argument, "a host's slots come from discovery, and cannot be configured as a resource");
  }
}

GANGWAY_INLINE void validate(const role& sizes) {
  const auto require = [&](bool holds, std::string_view rule) {
    if (!holds) fail(errc::invalid_argument, "role {}: {}", excerpt(sizes.name), rule);
  };
  require(is_identifier(sizes.name), "a name is a letter, then letters, digits and _");
  require(sizes.min_workers >= 1, "the minimum size must be at least 1");
  require(sizes.max_workers >= sizes.min_workers, "the maximum size is under the minimum");
  require(sizes.start_workers <= sizes.max_workers, "the starting size is over the maximum");
  require(sizes.spares >= 0, "the number of spares is negative");
  require(sizes.size_multiple >= 1, "the size multiple must be at least 1");
  require(fitting_size(sizes, unlimited) >= sizes.min_workers, "no size in the range is a multiple of the one given");
  seating_of(sizes);
}

GANGWAY_INLINE void validate(const job_options& options) {
  const auto require = [](bool holds, std::string_view rule) {
    if (!holds) fail(errc::invalid_argument, "{}", rule);
  };
  std::set<std::string> names;
  bool has_main_role = false;
  for (const role& each : roles_of(options)) {
    validate(each);
    require(names.insert(each.name).second, "two roles are named " + excerpt(each.name));
    has_main_role |= !each.auxiliary;
  }
  for (const node& each : options.nodes) validate(each);
  require(options.roles.empty() || !control::asks_for_placement(options.placement),
          "in a job with roles, each role has its own placement");
  const role unset;
  require(options.roles.empty() || sizes_in(options) == sizes_in(unset),
          "in a job with roles, each role has its own sizes");
  require(has_main_role, "a job needs a role that is not auxiliary");
  require(options.reset_limit.value_or(0) >= 0, "the reset limit is negative");
  require(options.host_failure_limit >= 1 && options.job_failure_limit >= 1, "a failure limit must be at least 1");
  const std::map<std::string, std::optional<duration>> lengths{{"elastic_timeout", options.elastic_timeout},
                                                               {"heartbeat_timeout", options.heartbeat_timeout},
                                                               {"progress_timeout", options.progress_timeout},
                                                               {"start_timeout", options.start_timeout},
                                                               {"call_timeout", options.call_timeout},
                                                               {"grace_period", options.grace_period},
                                                               {"backoff", options.backoff},
                                                               {"stable_after", options.stable_after},
                                                               {"discovery_interval", options.discovery_interval}};
  for (const auto& [name, length] : lengths) {
    require(!length || (*length >= std::chrono::milliseconds{1} && *length <= std::chrono::years{50}),
            name + " must lie between a millisecond and 50 years");
  }
}

}  // namespace gangway::detail
