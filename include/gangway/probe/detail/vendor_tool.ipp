#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/probe/detail/vendor_tool.hpp>

namespace gangway::detail::probing {

inline bool is_installed(const command& tool) {
  try {
    find_program(tool);
    return true;
  } catch (const error&) {
    return false;
  }
}

GANGWAY_INLINE std::optional<std::string> run_vendor_tool(const probe_context& context, command tool,
                                                          std::string_view usual_folder) {
  std::string search = context.variable("PATH").value_or("");
  // A different root describes a different host, to which a tool installed on this one does not apply.
  if (!usual_folder.empty() && context.root == "/") search.append(search.empty() ? "" : ":").append(usual_folder);
  tool.environment.insert(context.environment.begin(), context.environment.end());
  tool.environment["PATH"] = search;
  command_result result;
  try {
    result = context.run(tool, context.until);
  } catch (const error& failure) {
    if (failure.code() == errc::system && !is_installed(tool)) return std::nullopt;
    throw;
  }
  if (result.status.success()) return std::move(result.output);
  const auto message = trim(trim(result.errors).empty() ? result.output : result.errors).substr(0, 300);
  fail(errc::system, "'{}' {}{}", tool.program, result.status.describe(),
       message.empty() ? "" : fmt::format(": {:?}", message));
}

}  // namespace gangway::detail::probing
