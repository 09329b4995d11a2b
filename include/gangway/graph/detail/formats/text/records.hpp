#pragma once

#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// The content of a cell that starts and ends with a quote. Two quotes inside it stand for one.
std::string without_quotes(std::string_view cell);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/formats/text/records.ipp>
#endif
