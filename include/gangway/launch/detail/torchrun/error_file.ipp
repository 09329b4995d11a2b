#pragma once

#include <algorithm>
#include <chrono>

#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/launch/detail/torchrun/error_file.hpp>

namespace gangway::detail::control {

/// torchrun's two forms are `{"message": TEXT}` and `{"message": {"message": TEXT, "extraInfo": {"py_callstack":
/// TEXT}}}`. Anything else is shown as it is.
inline std::string traceback_in(const std::string& content) {
  try {
    const json_value message = json_value::parse(content, "the error file")["message"];
    if (message.is_text()) return message.text();
    const auto extra = message.find("extraInfo");
    const auto stack = extra ? extra->find("py_callstack") : std::nullopt;
    const std::string text = stack ? stack->text() : "";
    const std::string summary = message["message"].text();
    return text.find(summary) == std::string::npos ? text + '\n' + summary : text;
  } catch (const error&) {
    return content;
  }
}

GANGWAY_INLINE error_file::error_file(const std::filesystem::path& folder) : path_{folder / "error.json"} {
  if (!folder.empty()) return;
  memory_ = shared_memory{"gangway-error", std::string_view{}};
  path_ = memory_.path();
}

GANGWAY_INLINE void error_file::add_to(worker_exited& report) const {
  constexpr std::size_t largest_file = 16 << 20;
  constexpr std::size_t kept_bytes = 16 << 10;
  std::error_code missing;
  if (std::filesystem::file_size(path_, missing) == 0 || missing) return;
  const auto age = std::filesystem::file_time_type::clock::now() - std::filesystem::last_write_time(path_, missing);
  // A file server's clock may differ from this host's.
  report.error_age = std::clamp<duration>(age, duration{}, clock::now() - created_);
  try {
    const std::string text = traceback_in(read_file(path_, largest_file));
    report.recorded_error = text.substr(text.size() - std::min(text.size(), kept_bytes));
  } catch (const error& unreadable) {
    report.recorded_error = unreadable.what();
  }
}

}  // namespace gangway::detail::control
