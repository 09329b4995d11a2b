#pragma once

#include <algorithm>
#include <ctime>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/chrono.h>

#include <gangway/core/detail/os/append_file.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/launch/console_log.hpp>
#include <gangway/launch/output_log.hpp>

namespace gangway::detail {

/// The sink that `open_output_log` returns.
class output_sink {
 public:
  explicit output_sink(output_log_options options) : options_{std::move(options)} {
    if (!options_.folder.empty()) make_folder(options_.folder);
  }

  void operator()(const worker_output& output) {
    if (!options_.folder.empty()) save(output);
    write_console(output.is_error || options_.stderr_only ? stderr : stdout,
                  options_.prefix ? with_prefix(output) : output.lines);
  }

 private:
  static const char* stream_name(const worker_output& output) { return output.is_error ? "stderr" : "stdout"; }

  /// A rank's first output truncates its files, and restarts append. Files are reopened for each write, because there
  /// may be more ranks than file descriptors.
  void save(const worker_output& output) {
    const std::filesystem::path folder = options_.folder / fmt::format("rank.{}", output.rank);
    if (seen_ranks_.insert(output.rank).second) {
      make_folder(folder);
      for (const char* name : {"stdout", "stderr"})
        append_file{folder / name, append_file::open_mode::truncate}.append("");
    }
    append_file{folder / stream_name(output), append_file::open_mode::append}.append(output.lines);
  }

  std::string with_prefix(const worker_output& output) const {
    std::string prefix = fmt::format("[{}]<{}>:", output.rank, stream_name(output));
    if (options_.timestamps) {
      const std::time_t now = std::time(nullptr);
      std::tm local{};
      prefix.insert(0, fmt::format("{:%a %b %e %T %Y}", *::localtime_r(&now, &local)));
    }
    std::string text;
    for (std::string_view rest = output.lines; !rest.empty();) {
      const auto line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
      text.append(prefix).append(line);
      rest.remove_prefix(line.size());
    }
    return text;
  }

  output_log_options options_;
  std::set<int> seen_ranks_;
};

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE std::function<void(const worker_output&)> open_output_log(output_log_options options) {
  return detail::output_sink{std::move(options)};
}

}  // namespace gangway
