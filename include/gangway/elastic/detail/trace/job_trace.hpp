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

/// Lays a job out in a trace: a group of rows for the driver, and one for each worker. For one thread at a time.
class job_trace {
 public:
  /// Past `most_bytes` the calls are left out, so that a viewer can still open the file.
  explicit job_trace(const std::filesystem::path& path, std::uint64_t most_bytes = std::uint64_t{512} << 20);

  void add(const event& what, duration time);

  void add(const generation_result& ended);

  /// `sender` is any number that tells the workers apart.
  void add(std::uint64_t sender, const trace_report& report);

  /// Nothing more will come from there, so what was under way when it last reported is drawn as such.
  void part_from(std::uint64_t sender);

  void close();

 private:
  struct worker_rows {
    std::string name;
    trace_file::row stages;
    std::vector<trace_file::row> lanes;
    spans unfinished;
  };

  bool is_full() const { return file_.size() >= most_bytes_; }

  static json_object details_of(const call_span& span);

  void draw(worker_rows& worker, const spans& all, bool unfinished);

  trace_file file_;
  std::uint64_t most_bytes_;
  bool has_told_of_limit_ = false;
  trace_file::row events_;
  std::map<std::string, trace_file::row> roles_;
  std::map<std::uint64_t, worker_rows> workers_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/trace/job_trace.ipp>
#endif
