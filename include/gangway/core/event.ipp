#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/event.hpp>

namespace gangway {

template <class T>
const T& event::get(std::string_view field) const {
  for (const auto& [key, held] : fields) {
    if (key == field && std::holds_alternative<T>(held)) return std::get<T>(held);
  }
  detail::fail(errc::out_of_range, "the event {} has no such field: {}", name, field);
}

GANGWAY_INLINE std::int64_t event::number(std::string_view field) const { return get<std::int64_t>(field); }

GANGWAY_INLINE double event::real(std::string_view field) const { return get<double>(field); }

GANGWAY_INLINE const std::string& event::text(std::string_view field) const { return get<std::string>(field); }

GANGWAY_INLINE const std::vector<std::int64_t>& event::numbers(std::string_view field) const {
  return get<std::vector<std::int64_t>>(field);
}

}  // namespace gangway
