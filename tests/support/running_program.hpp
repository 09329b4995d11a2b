#pragma once

#include <chrono>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/core/detail/os/spawn.hpp>
#include <gangway/core/detail/text.hpp>

#include "support/processes.hpp"

namespace support {

/// A program that is watched while it runs. Beside its two streams it has a third, descriptor 3, for a job's events.
/// A wait that cannot succeed throws, with all that the program has said.
class running_program {
 public:
  explicit running_program(gangway::command what, gangway::duration patience = std::chrono::minutes{2})
      : patience_{patience}, child_{start(std::move(what))} {}

  pid_t pid() const { return child_.pid(); }
  void signal(int number) const { child_.signal(number); }

  /// The n-th whole line of its output, errors or events that contains `part`, counting from 1.
  std::string await_output(std::string_view part, std::size_t n = 1) { return await_line(output, part, n); }
  std::string await_error(std::string_view part, std::size_t n = 1) { return await_line(errors, part, n); }
  std::string await_event(std::string_view name, std::size_t n = 1) { return await_line(events, event_mark(name), n); }

  /// Those seen so far.
  std::vector<std::string> events_named(std::string_view name) const { return lines_with(events, event_mark(name)); }

  gangway::exit_status finish() {
    const gangway::deadline until = patience_;
    while (pump(until, "its end")) continue;
    return *child_.status();
  }

  static std::vector<std::string> lines_with(std::string_view text, std::string_view part) {
    std::vector<std::string> found;
    for (const auto line : gangway::detail::words_of(text.substr(0, text.rfind('\n') + 1), "\n")) {
      if (line.find(part) != std::string_view::npos) found.emplace_back(line);
    }
    return found;
  }

  std::string transcript() const { return fmt::format("output:\n{}errors:\n{}events:\n{}", output, errors, events); }

  std::string output, errors, events;

 private:
  static std::string event_mark(std::string_view name) { return fmt::format(R"("event":"{}")", name); }

  gangway::detail::child_process start(gangway::command what) {
    auto [reading, writing] = gangway::detail::make_pipe();
    what.output = what.errors = gangway::stream::pipe;
    what.descriptors = {writing.get()};
    gangway::detail::child_process child{what};
    output_pipe_ = gangway::detail::output_pipe{child.take_output()};
    error_pipe_ = gangway::detail::output_pipe{child.take_errors()};
    event_pipe_ = gangway::detail::output_pipe{std::move(reading)};
    return child;
  }

  std::string await_line(const std::string& text, std::string_view part, std::size_t n) {
    for (const gangway::deadline until = patience_;;) {
      if (const auto found = lines_with(text, part); found.size() >= n) return found[n - 1];
      if (!pump(until, part)) give_up("the program ended", part);
    }
  }

  /// Reads what there is, or else waits for more. False once the program has ended and all is read.
  bool pump(gangway::deadline until, std::string_view awaited) {
    if (until.passed()) give_up("time ran out", awaited);
    const bool has_ended = child_.status().has_value();
    bool more = output_pipe_.read_into(output);
    more |= error_pipe_.read_into(errors);
    more |= event_pipe_.read_into(events);
    if (more || has_ended) return more;
    gangway::detail::wait_for_any({child_.exit_descriptor(), output_pipe_.get(), error_pipe_.get(), event_pipe_.get()},
                                  until);
    return true;
  }

  [[noreturn]] void give_up(std::string_view why, std::string_view awaited) const {
    throw std::runtime_error{fmt::format("{} before {}\n{}", why, awaited, transcript())};
  }

  gangway::duration patience_;
  gangway::detail::output_pipe output_pipe_, error_pipe_, event_pipe_;
  gangway::detail::child_process child_;
};

/// The number that follows `label` in a line.
inline long number_after(std::string_view line, std::string_view label) {
  long number = 0;
  const auto at = line.find(label);
  if (at == line.npos ||
      std::from_chars(line.data() + at + label.size(), line.data() + line.size(), number).ec != std::errc{}) {
    throw std::runtime_error{fmt::format("no number follows {:?} in {:?}", label, line)};
  }
  return number;
}

inline pid_t pid_after(std::string_view line, std::string_view label) {
  return static_cast<pid_t>(number_after(line, label));
}

}  // namespace support
