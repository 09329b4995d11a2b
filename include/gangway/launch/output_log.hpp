#pragma once

#include <filesystem>
#include <functional>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/options.hpp>

// Printing and saving the workers' output, as `gangway run` does.
namespace gangway {

struct output_log_options {
  bool prefix = true;        ///< Starts each line with its rank and stream, in horovodrun's format: `[1]<stdout>:`.
  bool timestamps = false;   ///< Puts the local time before that prefix.
  bool stderr_only = false;  ///< Prints everything on standard error, which leaves standard output free for other data.
  /// If set, also saves the lines in `rank.N/stdout` and `rank.N/stderr` there. An earlier run's move to `run.K/`.
  std::filesystem::path folder;
};

/// Returns a sink for `job_options::on_output`. Creates `options.folder`, and throws `errc::system` if it cannot.
std::function<void(const worker_output&)> open_output_log(output_log_options options = {});

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/output_log.ipp>
#endif
