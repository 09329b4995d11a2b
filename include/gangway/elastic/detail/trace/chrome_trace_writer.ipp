#pragma once

#include <gangway/elastic/detail/trace/chrome_trace_writer.hpp>

namespace gangway::detail::control {

GANGWAY_INLINE chrome_trace_writer::chrome_trace_writer(const std::filesystem::path& path)
    : file_{append_file::replacing(path, "a trace", R"([{"ph":)")} {}

GANGWAY_INLINE chrome_trace_writer::row chrome_trace_writer::add_row(std::string_view name, row sibling) {
  ++rows_;
  const row added{sibling.group == 0 ? rows_ : sibling.group, rows_};
  add(entry("M", "thread_name", added, json_object{}.add("name", name)));
  return added;
}

GANGWAY_INLINE void chrome_trace_writer::name_group(row where, std::string_view name) {
  add(entry("M", "process_name", where, json_object{}.add("name", name)));
}

GANGWAY_INLINE void chrome_trace_writer::add_slice(row where, std::string_view name, duration begin, duration end,
                                                   const json_object& details) {
  add(entry("X", name, where, details).add("ts", in_microseconds(begin)).add("dur", in_microseconds(end - begin)));
}

GANGWAY_INLINE void chrome_trace_writer::add_coarse_slice(row where, std::string_view name, duration begin,
                                                          duration end, const json_object& details) {
  using std::chrono::microseconds;
  add_slice(where, name, floor<microseconds>(begin), floor<microseconds>(end), details);
}

GANGWAY_INLINE void chrome_trace_writer::add_mark(row where, std::string_view name, duration time,
                                                  const json_object& details) {
  add(entry("i", name, where, details).add("ts", in_microseconds(time)).add("s", "t"));
}

GANGWAY_INLINE json_object chrome_trace_writer::entry(std::string_view phase, std::string_view name, row where,
                                                      const json_object& details) {
  json_object made;
  made.add("ph", phase).add("name", name).add("pid", where.group).add("tid", where.number).add("args", details);
  return made;
}

GANGWAY_INLINE json_text chrome_trace_writer::in_microseconds(duration time) {
  const auto nanoseconds = std::max<std::int64_t>(std::chrono::nanoseconds{time}.count(), 0);
  return {fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000)};
}

GANGWAY_INLINE void chrome_trace_writer::add(const json_object& made) {
  pending_.append(size_ == 0 ? "[" : ",").append(made.json).append("\n");
  size_ += made.json.size() + 2;
}

}  // namespace gangway::detail::control
