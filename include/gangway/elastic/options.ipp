#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/options.hpp>
#include <gangway/net/detail/host_and_port.hpp>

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

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE void job_options::listen_on(std::string_view text) {
  std::string full{text};
  if (text.find(':') == std::string_view::npos) full.insert(0, ":");
  if (full.starts_with(':')) full.insert(0, "[::]");
  const auto parsed = detail::parse_host_and_port(full);
  if (!parsed || !parsed->port) {
    detail::fail(errc::invalid_argument, "the address to listen on must be PORT or ADDRESS:PORT, not {:?}", text);
  }
  listen_address = parsed->host;
  listen_port = *parsed->port;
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

GANGWAY_INLINE int fitting_size(const role& sizes, int available) {
  return std::min(available, sizes.max_workers) / sizes.size_multiple * sizes.size_multiple;
}

GANGWAY_INLINE int workers_needed(const role& sizes, bool first) {
  const std::int64_t least = first ? std::max(sizes.min_workers, sizes.start_workers) : sizes.min_workers;
  const std::int64_t rounded = (least + sizes.size_multiple - 1) / sizes.size_multiple * sizes.size_multiple;
  return static_cast<int>(std::min<std::int64_t>(rounded, fitting_size(sizes, unlimited)));
}

}  // namespace gangway
