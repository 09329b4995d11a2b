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

/// Chrome's Trace Event Format, as an array with an entry on each line. In that form the closing bracket is optional,
/// so the file can be opened after any `flush`.
class trace_file {
 public:
  /// One line of the picture, on which slices must not overlap. The format takes it for a thread of a process.
  struct row {
    int group = 0;
    int number = 0;
  };

  explicit trace_file(const std::filesystem::path& path);

  /// The first row of a new group, or with `beside` a further one.
  row add_row(std::string_view name, row beside);

  void name_group(row where, std::string_view name);

  void add_slice(row where, std::string_view name, duration begin, duration end, const json_object& details);

  /// For a slice that the next touches. Readers round fractions, which could make the two overlap.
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
