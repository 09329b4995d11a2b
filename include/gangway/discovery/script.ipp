#pragma once

#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/discovery/detail/host_parser.hpp>
#include <gangway/discovery/script.hpp>

namespace gangway::discovery {

GANGWAY_INLINE script::script(const std::string& text, const script_options& options)
    : script{command_for(text), options, text} {}

GANGWAY_INLINE script::script(const command& what, const script_options& options)
    : script{what, options, what.program} {}

GANGWAY_INLINE host_list script::discover(deadline until, const std::stop_token& cancel) const {
  const auto result = run(std::min(until, deadline{options_.timeout}), cancel);
  if (!result.status.success()) {
    constexpr std::size_t max_tail_bytes = 1000;
    auto stderr_tail = detail::trim(result.errors);
    stderr_tail.remove_prefix(stderr_tail.size() - std::min(stderr_tail.size(), max_tail_bytes));
    detail::fail(errc::bad_input, "{} {}{}{}", name_, result.status.describe(), stderr_tail.empty() ? "" : ": ",
                 stderr_tail);
  }
  return detail::parse_host_lines(result.output, "output of " + name_, options_.default_slots,
                                  detail::repeated_host::is_dropped);
}

GANGWAY_INLINE script::script(command what, const script_options& options, const std::string& name)
    : command_{std::move(what)}, options_{options}, name_{fmt::format("discovery script '{}'", name)} {
  if (detail::trim(name).empty()) detail::fail(errc::invalid_argument, "the discovery script is empty");
  detail::checked_default_slots(options.default_slots);
}

GANGWAY_INLINE command script::command_for(const std::string& text) {
  std::error_code not_a_path;
  if (std::filesystem::is_regular_file(text, not_a_path)) return {.program = std::filesystem::absolute(text)};
  return {.program = "/bin/sh", .arguments = {"-c", "--", text}};
}

GANGWAY_INLINE command_result script::run(deadline until, const std::stop_token& cancel) const {
  try {
    return detail::run_command(command_, until, detail::max_host_text_bytes, cancel);
  } catch (const error& failure) {
    detail::fail(failure.code(), "{}: {}", name_, failure.what());
  }
}

}  // namespace gangway::discovery
