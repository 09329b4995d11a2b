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
    : is_hidden_{!options.shown_ranks.empty() && !options.shown_ranks.contains(local_rank)} {
  if (folders.attempt().empty()) return;
  constexpr auto append = append_file::open_mode::append;
  const std::string name = is_error ? "stderr.log" : "stdout.log";
  const bool is_teed = options.tee.contains(local_rank, is_error);
  const bool is_redirected = options.redirects.contains(local_rank, is_error);
  const bool saves_all = options.redirects == stream_selection{} && options.tee == stream_selection{};
  auto files = std::make_shared<stream_files>();
  files->filters = is_error ? options.stderr_filters : options.stdout_filters;
  if (is_teed || is_redirected || saves_all) files->whole.emplace(folders.make_for_rank(local_rank) / name, append);
  if (!files->filters.empty()) files->filtered.emplace(folders.attempt() / ("filtered_" + name), append);
  if (!is_teed || is_hidden_) files->filtered.reset();  // As under torchrun, the file exists even if it stays empty.
  if (is_teed) prefix_ = files->prefix = tee_prefix;
  is_hidden_ |= is_redirected && !is_teed;
  files->is_only_copy = is_hidden_;
  if (files->whole) files_ = std::move(files);
}

GANGWAY_INLINE std::string stream_log::save(write_queue& queue, std::string_view bytes) {
  if (!files_) return "";
  if (files_->has_failed) return finish(queue);
  queue.add(bytes.size(), [files = files_, text = std::string{bytes}] { files->write(text); });
  return "";
}

GANGWAY_INLINE std::string stream_log::finish(write_queue& queue) {
  const auto files = std::exchange(files_, nullptr);
  if (!files) return "";
  queue.wait_until_empty();
  if (files->has_failed) {
    is_hidden_ = false;
    if (!files->to_show.ends_with('\n')) files->to_show += '\n';
    return std::move(files->to_show);
  }
  try {
    if (files->filtered) files->write_matches(files->unfiltered.flush());
  } catch (const error&) {
    // Ignored: the line has been shown, and saved in the worker's own file.
  }
  return "";
}

GANGWAY_INLINE void stream_files::write(std::string_view bytes) {
  try {
    if (!has_failed && whole) whole->append(bytes);
    if (!has_failed && filtered) write_matches(unfiltered.append(bytes));
  } catch (const error& failure) {
    to_show = fmt::format("gangway: {}; the rest of this stream is only shown\n", failure.what());
    has_failed = true;
  }
  if (has_failed && is_only_copy) to_show += bytes;
}

GANGWAY_INLINE void stream_files::write_matches(std::string_view lines) const {
  std::string matches;
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find('\n') + 1);
    const auto occurs = [&](const std::string& filter) { return line.find(filter) != std::string_view::npos; };
    if (std::ranges::any_of(filters, occurs)) matches.append(prefix).append(line);
    lines.remove_prefix(line.size());
  }
  if (filtered) filtered->append(matches);
}

}  // namespace gangway::detail
