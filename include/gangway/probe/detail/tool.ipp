#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/probe/detail/tool.hpp>

namespace gangway::detail::probing {

inline bool is_installed(const command& tool) {
  try {
    find_program(tool);
    return true;
  } catch (const error&) {
    return false;
  }
}

GANGWAY_INLINE std::optional<std::string> ask_tool(const probe_context& context, command tool,
                                                   std::string_view usual_folder) {
  std::string search = context.variable("PATH").value_or("");
  // Another root describes another host, about which this one's installation knows nothing.
  if (!usual_folder.empty() && context.root == "/") search.append(search.empty() ? "" : ":").append(usual_folder);
  tool.environment.insert(context.environment.begin(), context.environment.end());
  tool.environment["PATH"] = search;
  command_result result;
  try {
    result = context.run(tool, context.until);
  } catch (const error& problem) {
    if (problem.code() == errc::system && !is_installed(tool)) return std::nullopt;
    throw;
  }
  if (result.status.success()) return std::move(result.output);
  const auto said = trim(trim(result.errors).empty() ? result.output : result.errors).substr(0, 300);
  fail(errc::system, "'{}' {}{}", tool.program, result.status.describe(),
       said.empty() ? "" : fmt::format(": {:?}", said));
}

}  // namespace gangway::detail::probing
