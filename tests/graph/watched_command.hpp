#pragma once

#include <csignal>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/os/child_process.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/run_command.hpp>
#include <gangway/core/detail/os/spawn.hpp>

#include "graph/run_gangway.hpp"

namespace support {

/// A running command, whose events a test reads as they happen.
class watched_command {
 public:
  using event = gangway::detail::json_value;

  watched_command(const std::string& program, const arguments& given) {
    auto [reading, writing] = gangway::detail::make_pipe();
    child_.emplace(gangway::command{.program = program,
                                    .arguments = given + arguments{"--events", "/dev/fd/3"},
                                    .output = gangway::stream::pipe,
                                    .errors = gangway::stream::pipe,
                                    .descriptors = {writing.get()}});
    log_pipe_ = pipe{std::move(reading)};
    output_pipe_ = pipe{child_->take_output()};
    errors_pipe_ = pipe{child_->take_errors()};
  }

  using event_filter = std::function<bool(const event&)>;

  /// The next such event after the last one that was returned. Returns nothing if `until` passes or the command ends.
  std::optional<event> next(std::string_view name, const event_filter& is_wanted, gangway::deadline until) {
    while (consumed_ < events_.size() || read_more(until)) {
      if (consumed_ == events_.size()) continue;
      const event& each = events_[consumed_++];
      if (each["event"].text() == name && (!is_wanted || is_wanted(each))) return each;
    }
    return std::nullopt;
  }

  /// The same, but the test fails if the event does not come.
  event expect(std::string_view name, const event_filter& is_wanted = nullptr) {
    const auto found = next(name, is_wanted, until_);
    if (!found) FAIL("expected the event " << name << '\n' << transcript());
    return *found;
  }

  /// Waits for the command to end.
  const gangway::command_result& result() {
    while (read_more(until_)) continue;
    const auto status = child_->wait(until_);
    if (!status) FAIL("the command hangs\n" << transcript());
    result_.status = *status;
    return result_;
  }

  std::vector<event> events(std::string_view name) const {
    std::vector<event> found;
    std::ranges::copy_if(events_, back_inserter(found),
                         [&](const event& each) { return each["event"].text() == name; });
    return found;
  }

  std::string transcript() const { return log_ + result_.errors; }

 private:
  using pipe = gangway::detail::output_pipe;

  /// Returns false if `until` passes, or the command has closed all its streams.
  bool read_more(gangway::deadline until) {
    if (log_pipe_.get() < 0 && output_pipe_.get() < 0 && errors_pipe_.get() < 0) return false;
    if (!gangway::detail::wait_for_any({log_pipe_.get(), output_pipe_.get(), errors_pipe_.get()}, until)) return false;
    output_pipe_.read_into(result_.output);
    errors_pipe_.read_into(result_.errors);
    log_pipe_.read_into(log_);
    for (std::size_t end = 0; (end = log_.find('\n', parsed_)) != std::string::npos; parsed_ = end + 1) {
      events_.push_back(event::parse(log_.substr(parsed_, end - parsed_), "events"));
    }
    return true;
  }

  gangway::deadline until_ = patience;
  std::optional<gangway::detail::child_process> child_;
  pipe log_pipe_, output_pipe_, errors_pipe_;
  gangway::command_result result_;
  std::string log_;
  std::size_t parsed_ = 0;
  std::vector<event> events_;
  std::size_t consumed_ = 0;
};

}  // namespace support
