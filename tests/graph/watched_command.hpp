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

/// A run of the command, whose events a test follows as they happen.
class watched_command {
 public:
  using event = gangway::detail::json_value;

  explicit watched_command(const arguments& given) {
    auto [reading, writing] = gangway::detail::make_pipe();
    child_.emplace(gangway::command{.program = gangway_program,
                                    .arguments = given + arguments{"--events", "/dev/fd/3"},
                                    .output = gangway::stream::pipe,
                                    .errors = gangway::stream::pipe,
                                    .descriptors = {writing.get()}});
    log_pipe_ = pipe{std::move(reading)};
    output_pipe_ = pipe{child_->take_output()};
    errors_pipe_ = pipe{child_->take_errors()};
  }

  /// The next event of this name since the one last awaited, or nothing if the command ends first.
  std::optional<event> await(std::string_view name, const std::function<bool(const event&)>& is_wanted = nullptr) {
    while (awaited_ < events_.size() || read_more()) {
      if (awaited_ == events_.size()) continue;
      const event& next = events_[awaited_++];
      if (next["event"].text() == name && (!is_wanted || is_wanted(next))) return next;
    }
    return std::nullopt;
  }

  /// Waits for the end.
  const gangway::command_result& result() {
    while (read_more()) continue;
    const auto status = child_->wait(until_);
    REQUIRE(status);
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

  /// False once the command has closed all its streams.
  bool read_more() {
    if (log_pipe_.get() < 0 && output_pipe_.get() < 0 && errors_pipe_.get() < 0) return false;
    if (!gangway::detail::wait_for_any({log_pipe_.get(), output_pipe_.get(), errors_pipe_.get()}, until_)) {
      FAIL("the command hangs\n" << transcript());
    }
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
  std::size_t awaited_ = 0;
};

}  // namespace support
