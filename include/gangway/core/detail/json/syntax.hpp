#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

#include <simdjson.h>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

inline constexpr int deepest_json = 64;

/// The line on which text stops being JSON. Only simdjson's On Demand parser knows where it is.
[[gnu::cold]] std::optional<std::ptrdiff_t> line_of_json_error(const simdjson::padded_string& text);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/json/syntax.ipp>
#endif
