#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/json/writer.hpp>
#include <gangway/core/detail/os/append_file.hpp>

namespace gangway::detail::control {

/// Writes Chrome's Trace Event Format as a JSON array with one entry per line. The format makes the closing bracket
/// optional, so a viewer can open the file after any `flush`.
class chrome_trace_writer {
 public:
  /// One track in the viewer. Its slices must not overlap. In the file, `group` is the pid and `number` the tid.
  struct row {
    int group = 0;
    int number = 0;
  };

  explicit chrome_trace_writer(const std::filesystem::path& path);

  /// Adds a row to the group of `sibling`, or to a new group if `sibling` is `{}`.
  row add_row(std::string_view name, row sibling);

  void name_group(row where, std::string_view name);

  void add_slice(row where, std::string_view name, duration begin, duration end, const json_object& details);

  /// Rounds to whole microseconds. Use it for adjacent slices, which could overlap after a viewer rounds their times.
  void add_coarse_slice(row where, std::string_view name, duration begin, duration end, const json_object& details);

  void add_mark(row where, std::string_view name, duration time, const json_object& details);

  std::uint64_t size() const { return size_; }

  void flush() { file_.append(std::exchange(pending_, {})); }
  void close() { file_.append(std::exchange(pending_, {}) + (size_ == 0 ? "[]\n" : "]\n")); }

 private:
  static json_object entry(std::string_view phase, std::string_view name, row where, const json_object& details);

  static json_text in_microseconds(duration time);

  void add(const json_object& made);

  append_file file_;
  std::string pending_;
  std::uint64_t size_ = 0;
  int rows_ = 0;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/trace/chrome_trace_writer.ipp>
#endif
