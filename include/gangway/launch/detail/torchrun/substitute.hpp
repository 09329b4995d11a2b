#pragma once

#include <string>
#include <string_view>

#include <gangway/core/detail/config.hpp>

namespace gangway::detail {

/// Replaces `${name}` and `$name`, as Python's `Template.safe_substitute` does; a doubled `$` escapes them. Unlike
/// there, any other `$$` stays, because it means something to a shell.
std::string substitute(std::string_view text, std::string_view name, std::string_view value);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/torchrun/substitute.ipp>
#endif
