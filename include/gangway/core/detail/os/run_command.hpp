#pragma once

#include <array>
#include <cstddef>
#include <stop_token>
#include <string>

#include <fcntl.h>
#include <unistd.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/child_process.hpp>

namespace gangway::detail {

/// The reading end of a pipe, read without blocking.
class output_pipe {
 public:
  output_pipe() = default;
  explicit output_pipe(descriptor end) : end_{std::move(end)} { ::fcntl(end_.get(), F_SETFL, O_NONBLOCK); }

  /// For polling; -1 after end of file.
  int get() const { return end_.get(); }

  /// Appends the result of one `read`, and returns whether it had any data.
  bool read_into(std::string& text);

 private:
  descriptor end_;
};

/// Runs a command to completion and captures its output. A status other than 0 is a result, not an error. The command
/// is killed if it passes the deadline (`errc::timed_out`), prints over `output_limit` bytes (`errc::bad_input`) or is
/// cancelled (`errc::revoked`).
command_result run_command(command what, deadline until, std::size_t output_limit = std::size_t{16} << 20,
                           const std::stop_token& cancel = {});

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/detail/os/run_command.ipp>
#endif
