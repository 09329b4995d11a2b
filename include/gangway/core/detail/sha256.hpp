#pragma once

#include <array>
#include <initializer_list>
#include <string_view>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

using digest = std::array<unsigned char, 32>;

/// The SHA-256 of the concatenated parts.
digest sha256(std::initializer_list<std::string_view> parts);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/sha256.ipp>
#endif
