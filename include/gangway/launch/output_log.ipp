#pragma once

#include <algorithm>
#include <array>
#include <ctime>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/chrono.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/append_file.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/launch/console_log.hpp>
#include <gangway/launch/output_log.hpp>

namespace gangway::detail {

/// The current line of a terminal or file that several workers print on. It keeps their text on separate lines, though
/// some of it is unfinished, and repeats the prefix when a progress bar redraws itself.
class shared_line {
 public:
  using writer = std::pair<int, bool>;  ///< The rank, and whether it is standard error.

  /// Returns the text to print.
  std::string add(writer from, std::string_view prefix, std::string_view text) {
    std::string printed;
    if (owner_ != from) {
      if (owner_) interrupted_.insert(*owner_);
      if (interrupted_.erase(from) > 0 && text.starts_with('\n')) text.remove_prefix(1);
      if (text.empty()) return printed;
      // The bars of several ranks take turns on one line, instead of filling the screen.
      if (owner_ && !(is_redrawn_ && (needs_prefix_ || text.starts_with('\r')))) printed += '\n';
      needs_prefix_ = true;
      is_redrawn_ = false;
    }
    while (!text.empty()) {
      const std::string_view piece = first_piece(text);
      if (needs_prefix_ && piece != "\r" && !(piece == "\n" && is_redrawn_)) printed += prefix;
      printed += piece;
      needs_prefix_ = piece.back() == '\r' || piece.back() == '\n';
      if (needs_prefix_) is_redrawn_ = piece.back() == '\r';
      owner_ = piece.back() == '\n' ? std::nullopt : std::optional{from};
      text.remove_prefix(piece.size());
    }
    return printed;
  }

 private:
  /// Up to and including the first LF, CRLF or CR.
  static std::string_view first_piece(std::string_view text) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    const std::size_t redraw = line.find('\r');
    return redraw == std::string_view::npos || line.substr(redraw) == "\r\n" ? line : line.substr(0, redraw + 1);
  }

  std::optional<writer> owner_;   ///< Set while the line is unfinished.
  std::set<writer> interrupted_;  ///< Their last line was ended for them.
  bool needs_prefix_ = true;
  bool is_redrawn_ = false;
};

inline bool is_same_file(int first, int second) {
  struct stat one{}, other{};
  return ::fstat(first, &one) == 0 && ::fstat(second, &other) == 0 && one.st_dev == other.st_dev &&
         one.st_ino == other.st_ino;
}

/// Moves the `rank.N` folders of an earlier run into a new `run.K`.
inline void archive_earlier_run(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> ranks;
  long long last_run = 0;
  std::error_code problem;
  for (const auto& entry : std::filesystem::directory_iterator{folder, problem}) {
    const std::string name = entry.path().filename();
    if (name.starts_with("rank.") && parse_integer<int>(name.substr(5))) ranks.push_back(entry.path());
    if (name.starts_with("run."))
      last_run = std::max<long long>(last_run, parse_integer<int>(name.substr(4)).value_or(0));
  }
  const std::filesystem::path archive = folder / fmt::format("run.{}", last_run + 1);
  if (!ranks.empty()) make_folder(archive);
  for (const std::filesystem::path& each : ranks) {
    if (::rename(each.c_str(), (archive / each.filename()).c_str()) != 0)
      fail_system("cannot move {} to {}", each.string(), archive.string());
  }
}

/// The sink that `open_output_log` returns.
class output_sink {
 public:
  explicit output_sink(output_log_options options) : options_{std::move(options)} {
    if (!options_.folder.empty()) make_folder(options_.folder);
  }

  void operator()(const worker_output& output) {
    if (!options_.folder.empty()) save(output);
    if (output.is_hidden) return;
    const bool to_stderr = output.is_error || options_.stderr_only;
    shared_line& line = lines_[to_stderr && !shares_console_ ? 1 : 0];
    write_console(to_stderr ? stderr : stdout,
                  line.add({output.rank, output.is_error}, prefix_of(output), output.lines));
  }

 private:
  static const char* stream_name(const worker_output& output) { return output.is_error ? "stderr" : "stdout"; }

  /// Restarts append. Files are reopened for each write, because there may be more ranks than file descriptors.
  void save(const worker_output& output) {
    // Not before the first output, which only the driver gets: hosts that join may share the folder.
    if (seen_ranks_.empty()) archive_earlier_run(options_.folder);
    const std::filesystem::path folder = options_.folder / fmt::format("rank.{}", output.rank);
    if (seen_ranks_.insert(output.rank).second) {
      make_folder(folder);
      for (const char* name : {"stdout", "stderr"})
        append_file{folder / name, append_file::open_mode::append}.append("");
    }
    append_file{folder / stream_name(output), append_file::open_mode::append}.append(output.lines);
  }

  std::string prefix_of(const worker_output& output) const {
    if (!options_.prefix) return "";
    std::string prefix = output.prefix.value_or(fmt::format("[{}]<{}>:", output.rank, stream_name(output)));
    if (options_.timestamps) {
      const std::time_t now = std::time(nullptr);
      std::tm local{};
      prefix.insert(0, fmt::format("{:%a %b %e %T %Y}", *::localtime_r(&now, &local)));
    }
    return prefix;
  }

  output_log_options options_;
  std::set<int> seen_ranks_;
  bool shares_console_ = is_same_file(STDOUT_FILENO, STDERR_FILENO);
  std::array<shared_line, 2> lines_;
};

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE std::function<void(const worker_output&)> open_output_log(output_log_options options) {
  return detail::output_sink{std::move(options)};
}

}  // namespace gangway
