#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/spawn.hpp>
#include <gangway/testing/detail/task_process.hpp>

namespace gangway::detail {

GANGWAY_INLINE reserved_port::reserved_port() {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const int on = 1;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  // Reuse is allowed only after binding, lest the system pick a port that another reservation holds.
  if (::bind(socket_.get(), generic, size) != 0 || ::getsockname(socket_.get(), generic, &size) != 0 ||
      ::setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0) {
    fail_system("cannot reserve a port");
  }
  number_ = ntohs(address.sin_port);
}

GANGWAY_INLINE task_process::task_process(command what, duration patience, std::string echo_prefix)
    : task_process{std::move(what), patience, std::move(echo_prefix), make_socket_pair(), make_pipe()} {}

GANGWAY_INLINE bool task_process::is_stopped() const {
  siginfo_t info{};
  return ::waitid(P_PID, child.pid(), &info, WSTOPPED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
}

GANGWAY_INLINE void task_process::read_output(std::string& kept) {
  std::string fresh;
  while (fresh.size() < most_piped_bytes && output_.read_into(fresh)) {
  }
  if (kept.size() > 2 * kept_output_bytes) kept.erase(0, kept.size() - kept_output_bytes);
  kept += fresh;
  if (!echo_prefix_.empty()) echo(fresh);
  for (std::size_t before = report_text_.size(); report_text_.size() < before + most_piped_bytes;) {
    if (!report_.read_into(report_text_)) break;
  }
  if (report_text_.size() > kept_output_bytes) report_text_.resize(kept_output_bytes);
}

GANGWAY_INLINE std::string task_process::take_failed_assertions() {
  const std::string text = std::exchange(report_text_, {});
  const auto first = text.find("FAILED:");
  if (first == std::string::npos) return {};
  const auto from_its_line = std::string_view{text}.substr(text.rfind("\n\n", first) + 1);
  return std::string{trim(from_its_line.substr(0, from_its_line.find("\n=========")))};
}

GANGWAY_INLINE task_process::task_process(command what, duration patience, std::string echo_prefix,
                                          std::array<descriptor, 2> ends, pipe_ends report)
    : child{as_task(std::move(what), {ends[1].get(), report.writing.get()})},
      channel{std::move(ends[0]), patience},
      output_{child.take_output()},
      report_{std::move(report.reading)},
      echo_prefix_{std::move(echo_prefix)} {}

GANGWAY_INLINE command task_process::as_task(command what, std::vector<int> descriptors) {
  what.arguments = {task_test_case, "--reporter", "console", "--out",
                    fmt::format("/proc/self/fd/{}", task_report_descriptor)};
  what.environment[task_marker] = "1";
  what.output = stream::pipe;
  what.errors = stream::merge;
  what.descriptors = std::move(descriptors);
  return what;
}

GANGWAY_INLINE void task_process::echo(const std::string& fresh) {
  unfinished_line_ += fresh;
  const bool no_more = output_.get() < 0 || unfinished_line_.size() > most_piped_bytes;
  if (no_more && !unfinished_line_.empty() && !unfinished_line_.ends_with('\n')) unfinished_line_ += '\n';
  std::string_view rest = unfinished_line_;
  for (std::size_t length = 0; (length = rest.find('\n') + 1) > 0; rest.remove_prefix(length)) {
    fmt::print(stderr, "{}{}", echo_prefix_, rest.substr(0, length));
  }
  unfinished_line_.erase(0, unfinished_line_.size() - rest.size());
}

}  // namespace gangway::detail
