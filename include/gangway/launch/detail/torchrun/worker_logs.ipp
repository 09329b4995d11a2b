#pragma once

#include <algorithm>
#include <cstdlib>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/launch/detail/torchrun/worker_logs.hpp>

namespace gangway::detail {

inline std::filesystem::path make_unique_folder(const std::filesystem::path& parent, std::string name) {
  make_folder(parent);
  std::ranges::replace(name, '/', '_');
  std::string path = std::filesystem::absolute(parent) / (name + "_XXXXXX");
  if (::mkdtemp(path.data()) == nullptr) fail_system("cannot make a log folder in {}", parent.string());
  return path;
}

GANGWAY_INLINE void log_folders::begin_attempt(const std::string& run_id, int restarts) {
  const bool saves_streams = options_.redirects != stream_selection{} || options_.tee != stream_selection{};
  if (options_.folder == "/dev/null" || (options_.folder.empty() && !saves_streams)) return;
  if (run_.empty()) {
    const auto parent = options_.folder.empty()
                            ? make_unique_folder(variable("TMPDIR").value_or("/tmp"), "torchelastic")
                            : options_.folder;
    run_ = make_unique_folder(parent, run_id);
  }
  const int number = std::max(restarts, next_attempt_);
  next_attempt_ = number + 1;
  attempt_ = run_ / fmt::format("attempt_{}", number);
  make_folder(attempt_);
}

GANGWAY_INLINE std::filesystem::path log_folders::make_for_rank(int local_rank) const {
  if (attempt_.empty()) return {};
  std::filesystem::path folder = attempt_ / std::to_string(local_rank);
  make_folder(folder);
  return folder;
}

GANGWAY_INLINE stream_log::stream_log(const torchrun_log_options& options, const log_folders& folders, int local_rank,
                                      bool is_error, const std::string& tee_prefix)
    : filters_{is_error ? options.stderr_filters : options.stdout_filters},
      is_hidden_{!options.shown_ranks.empty() && !options.shown_ranks.contains(local_rank)} {
  if (folders.attempt().empty()) return;
  constexpr auto append = append_file::open_mode::append;
  const std::string name = is_error ? "stderr.log" : "stdout.log";
  const bool is_teed = options.tee.contains(local_rank, is_error);
  const bool is_redirected = options.redirects.contains(local_rank, is_error);
  const bool saves_all = options.redirects == stream_selection{} && options.tee == stream_selection{};
  if (is_teed || is_redirected || saves_all) file_.emplace(folders.make_for_rank(local_rank) / name, append);
  if (!filters_.empty()) filtered_.emplace(folders.attempt() / ("filtered_" + name), append);
  if (!is_teed || is_hidden_) filtered_.reset();  // As under torchrun, the file exists even if it stays empty.
  if (is_teed) prefix_ = tee_prefix;
  is_hidden_ |= is_redirected && !is_teed;
}

GANGWAY_INLINE std::string stream_log::save(std::string_view bytes) {
  try {
    if (file_) file_->append(bytes);
    if (filtered_) save_matches(unfiltered_.append(bytes));
    return "";
  } catch (const error& failure) {
    file_.reset();
    filtered_.reset();
    is_hidden_ = false;
    return fmt::format("gangway: {}; the rest of this stream is only shown\n", failure.what());
  }
}

GANGWAY_INLINE void stream_log::finish() {
  try {
    if (filtered_) save_matches(unfiltered_.flush());
  } catch (const error&) {
    // Ignored: the line has been shown, and saved in the worker's own file.
  }
}

GANGWAY_INLINE void stream_log::save_matches(std::string_view lines) const {
  std::string matches;
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find('\n') + 1);
    const auto occurs = [&](const std::string& filter) { return line.find(filter) != std::string_view::npos; };
    if (std::ranges::any_of(filters_, occurs)) matches.append(prefix_.value_or("")).append(line);
    lines.remove_prefix(line.size());
  }
  filtered_->append(matches);
}

}  // namespace gangway::detail
