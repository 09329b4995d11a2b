#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/spawn.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/probe/context.hpp>

namespace gangway::detail::probing {

/// What a vendor's program prints, or nothing if it is neither on `PATH` nor in its `usual_folder`. Its failure is an
/// error that quotes it.
std::optional<std::string> ask_tool(const probe_context& context, command tool, std::string_view usual_folder = {});

}  // namespace gangway::detail::probing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/detail/tool.ipp>
#endif
