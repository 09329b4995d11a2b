#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/append_file.hpp>
#include <gangway/core/detail/os/process_supervisor.hpp>
#include <gangway/launch/detail/torchrun/write_queue.hpp>
#include <gangway/launch/torchrun_options.hpp>

// torchrun's log files on one host: FOLDER/RUN_xxxxxx/attempt_N/LOCAL_RANK/stdout.log, and so on.
namespace gangway::detail {

/// Makes the folders. No run or attempt reuses another's.
class log_folders {
 public:
  explicit log_folders(const torchrun_log_options& options) : options_{options} {}

  /// An attempt is numbered by the restarts so far, or higher if the gang has also been restarted to grow.
  void begin_attempt(const std::string& run_id, int restarts);

  /// Both are empty if no files are kept.
  const std::filesystem::path& attempt() const { return attempt_; }
  std::filesystem::path make_for_rank(int local_rank) const;

 private:
  const torchrun_log_options& options_;
  std::filesystem::path run_, attempt_;
  int next_attempt_ = 0;
};

/// The files of one stream. While writes are queued, other threads may only read `has_failed`.
struct stream_files {
  void write(std::string_view bytes);
  void write_matches(std::string_view lines) const;

  std::optional<append_file> whole, filtered;
  std::vector<std::string> filters;
  std::string prefix;
  line_buffer unfiltered;
  bool is_only_copy = false;  ///< The stream is not shown.
  std::atomic<bool> has_failed = false;
  std::string to_show;  ///< Why a write failed, and what would otherwise be lost.
};

/// Saves one stream of one worker, and knows how it is shown.
class stream_log {
 public:
  stream_log(const torchrun_log_options& options, const log_folders& folders, int local_rank, bool is_error,
             const std::string& tee_prefix);

  /// After a write has failed, the stream is shown instead, so that a full disk costs neither the job nor its output.
  /// The call that finds the failure returns lines to show before `bytes`.
  std::string save(write_queue& queue, std::string_view bytes);

  /// Waits until all is written, and closes the files. Returns the same as `save`.
  std::string finish(write_queue& queue);

  bool is_hidden() const { return is_hidden_; }
  const std::optional<std::string>& prefix() const { return prefix_; }

 private:
  std::shared_ptr<stream_files> files_;  ///< Null if nothing is saved.
  std::optional<std::string> prefix_;
  bool is_hidden_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/torchrun/worker_logs.ipp>
#endif
