#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/json/writer.hpp>
#include <gangway/core/event.hpp>
#include <gangway/elastic/detail/protocol/trace_messages.hpp>
#include <gangway/elastic/detail/trace/chrome_trace_writer.hpp>
#include <gangway/elastic/result.hpp>
#include <gangway/group/detail/progress/trace_buffer.hpp>

namespace gangway::detail::control {

/// Writes a job's trace, with one group of rows for the driver and one for each worker. Not thread-safe.
class job_trace {
 public:
  /// Beyond `max_bytes`, calls and workers' events are omitted so that a viewer can still open the file.
  explicit job_trace(const std::filesystem::path& path, std::uint64_t max_bytes = std::uint64_t{512} << 20);

  void add(const event& what, duration time, bool is_from_worker);

  void add(const generation_result& ended);

  /// `sender` is any number that is unique to the worker.
  void add(std::uint64_t sender, const trace_report& report);

  /// The sender will report nothing more. Draws the spans that were open in its last report, marked as unfinished.
  void on_disconnected(std::uint64_t sender);

  void close();

 private:
  struct worker_rows {
    std::string name;
    chrome_trace_writer::row stages;
    std::vector<chrome_trace_writer::row> lanes;
    spans unfinished;
  };

  bool is_full() const { return file_.size() >= max_bytes_; }

  /// Adds the "trace is full" mark, once.
  void mark_if_full(duration time);

  static json_object details_of(const call_span& span);

  void draw(worker_rows& worker, const spans& all, bool unfinished);

  chrome_trace_writer file_;
  std::uint64_t max_bytes_;
  bool has_marked_full_ = false;
  chrome_trace_writer::row events_;
  std::map<std::string, chrome_trace_writer::row> roles_;
  std::map<std::uint64_t, worker_rows> workers_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/trace/job_trace.ipp>
#endif
