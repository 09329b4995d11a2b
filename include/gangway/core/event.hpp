#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>

namespace gangway {

/// Something that happened in a job, for a log or a dashboard. docs/elastic.md lists the names and their fields.
struct event {
  using value = std::variant<std::int64_t, std::string, std::vector<std::int64_t>, double>;

  std::string name;
  std::vector<std::pair<std::string, value>> fields;
  std::chrono::system_clock::time_point time;

  /// These throw `errc::out_of_range` if the event has no field of that name and type.
  std::int64_t number(std::string_view field) const;
  double real(std::string_view field) const;
  const std::string& text(std::string_view field) const;
  const std::vector<std::int64_t>& numbers(std::string_view field) const;

 private:
  template <class T>
  const T& get(std::string_view field) const;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/event.ipp>
#endif
