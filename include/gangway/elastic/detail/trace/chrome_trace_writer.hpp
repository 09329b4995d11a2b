#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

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

  explicit trace_file(const std::filesystem::path& path)
      : file_{append_file::replacing(path, "a trace", R"([{"ph":)")} {}

  /// The first row of a new group, or with `beside` a further one.
  row add_row(std::string_view name, row beside) {
    ++rows_;
    const row added{beside.group == 0 ? rows_ : beside.group, rows_};
    add(entry("M", "thread_name", added, json_object{}.add("name", name)));
    return added;
  }

  void name_group(row where, std::string_view name) {
    add(entry("M", "process_name", where, json_object{}.add("name", name)));
  }

  void add_slice(row where, std::string_view name, duration begin, duration end, const json_object& details) {
    add(entry("X", name, where, details).add("ts", in_microseconds(begin)).add("dur", in_microseconds(end - begin)));
  }

  /// For a slice that the next touches. Readers round fractions, which could make the two overlap.
  void add_coarse_slice(row where, std::string_view name, duration begin, duration end, const json_object& details) {
    using std::chrono::microseconds;
    add_slice(where, name, floor<microseconds>(begin), floor<microseconds>(end), details);
  }

  void add_mark(row where, std::string_view name, duration time, const json_object& details) {
    add(entry("i", name, where, details).add("ts", in_microseconds(time)).add("s", "t"));
  }

  std::uint64_t size() const { return size_; }

  void flush() { file_.append(std::exchange(pending_, {})); }
  void close() { file_.append(std::exchange(pending_, {}) + (size_ == 0 ? "[]\n" : "]\n")); }

 private:
  static json_object entry(std::string_view phase, std::string_view name, row where, const json_object& details) {
    json_object made;
    made.add("ph", phase).add("name", name).add("pid", where.group).add("tid", where.number).add("args", details);
    return made;
  }

  static json_text in_microseconds(duration time) {
    const auto nanoseconds = std::max<std::int64_t>(std::chrono::nanoseconds{time}.count(), 0);
    return {fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000)};
  }

  void add(const json_object& made) {
    pending_.append(size_ == 0 ? "[" : ",").append(made.json).append("\n");
    size_ += made.json.size() + 2;
  }

  append_file file_;
  std::string pending_;
  std::uint64_t size_ = 0;
  int rows_ = 0;
};

}  // namespace gangway::detail::control
