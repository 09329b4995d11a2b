#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

std::string to_base64(std::string_view bytes);

/// Returns nothing if `text` is not base64.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/base64.ipp>
#endif
