#pragma once

#include <gangway/core/detail/os/run_command.hpp>

namespace gangway::detail {

GANGWAY_INLINE bool output_pipe::read_into(std::string& text) {
  if (!end_) return false;
  std::array<char, 16384> block;
  const auto count = ::read(end_.get(), block.data(), block.size());
  if (count > 0) text.append(block.data(), count);
  if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) end_ = {};
  return count > 0;
}

GANGWAY_INLINE command_result run_command(command what, deadline until, std::size_t output_limit,
                                          const std::stop_token& cancel) {
  const double allowed = in_seconds(until.remaining());
  what.output = stream::pipe;
  if (what.errors != stream::merge) what.errors = stream::pipe;
  child_process child{what};
  child.take_input();
  output_pipe output{child.take_output()};
  output_pipe errors{child.take_errors()};
  const event_fd cancelled;
  const std::stop_callback wake{cancel, [&] { cancelled.notify(); }};
  command_result result;
  for (;;) {
    const auto status = child.status();  // Checked first: if it has exited, all its output is already in the pipes.
    const bool more_output = output.read_into(result.output);
    const bool more_errors = errors.read_into(result.errors);
    if (result.output.size() + result.errors.size() > output_limit) {
      fail(errc::bad_input, "'{}' printed more than {} bytes", what.program, output_limit);
    }
    if (status && !more_output && !more_errors) {
      result.status = *status;
      return result;
    }
    if (!status && until.passed()) {
      fail(errc::timed_out, "'{}' did not finish within {:.3g} s", what.program, allowed);
    }
    if (cancel.stop_requested()) fail(errc::revoked, "'{}' was cancelled", what.program);
    wait_for_any({child.exit_descriptor(), cancelled.get(), output.get(), errors.get()}, until);
  }
}

}  // namespace gangway::detail
