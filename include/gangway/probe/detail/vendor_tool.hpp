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

/// Runs a vendor's tool, such as `neuron-ls`, and returns its output. Empty if the tool is neither on `PATH` nor in
/// `usual_folder`. If it fails, throws an error that quotes its output.
std::optional<std::string> run_vendor_tool(const probe_context& context, command tool,
                                           std::string_view usual_folder = {});

}  // namespace gangway::detail::probing

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/probe/detail/vendor_tool.ipp>
#endif
