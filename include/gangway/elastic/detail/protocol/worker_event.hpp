#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/event.hpp>

namespace gangway::detail::control {

/// The message behind `worker::emit`. The driver adds the time and passes it on as an `event`.
struct worker_event {
  /// The size limit for the name, the field names and the values together.
  static constexpr std::size_t max_bytes = std::size_t{64} << 10;

  std::string name;
  std::vector<std::pair<std::string, event::value>> values;
  auto fields() { return std::tie(name, values); }

  /// Why a worker may not emit this event, or nothing if it may.
  std::optional<std::string> problem() const;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/protocol/worker_event.ipp>
#endif
