#pragma once

#include <algorithm>
#include <cerrno>
#include <iterator>
#include <utility>

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/process_supervisor.hpp>

namespace gangway::detail {

GANGWAY_INLINE process_supervisor::process_supervisor(group_ends groups)
    : groups_{groups}, epoll_{descriptor::checked(::epoll_create1(EPOLL_CLOEXEC), "cannot create an epoll instance")} {}

GANGWAY_INLINE void process_supervisor::start(process_key key, const command& program, extra_streams extra) {
  child_process child{program, groups_};
  std::array streams{child.take_output(), child.take_errors(), std::move(extra.report), std::move(extra.channel)};
  const process& added = processes_.emplace(key, process{std::move(child), std::move(streams)}).first->second;
  try {
    watch(key, added.child.exit_descriptor());
    for (const descriptor& stream : added.streams) {
      if (!stream) continue;
      ::fcntl(stream.get(), F_SETFL, O_NONBLOCK);
      watch(key, stream.get());
    }
  } catch (const error&) {
    remove(key);
    throw;
  }
}

GANGWAY_INLINE std::vector<process_event> process_supervisor::take_events() {
  std::array<epoll_event, 64> ready;
  const int count = ::epoll_wait(epoll_.get(), ready.data(), static_cast<int>(ready.size()), 0);
  std::vector<process_event> events;
  for (int at = 0; at < count; ++at) {
    std::ranges::move(take_events(ready[at].data.u32), std::back_inserter(events));
  }
  return events;
}

GANGWAY_INLINE std::vector<process_event> process_supervisor::take_events(process_key key) {
  const auto found = processes_.find(key);
  if (found == processes_.end()) return {};
  // Looks in the reverse of the listed order, so that whatever preceded an event is already there to be read.
  std::vector<process_event> events;
  const auto status = found->second.child.status();
  if (status && !std::exchange(found->second.has_exited, true)) {
    events.push_back({key, process_event::exited, {}, *status});
    unwatch(found->second.child.exit_descriptor());
  }
  for (const auto kind :
       {process_event::channel, process_event::report, process_event::errors, process_event::output}) {
    std::string bytes = read_available(found->second.streams[kind]);
    if (!bytes.empty()) events.push_back({key, kind, std::move(bytes), {}});
  }
  std::ranges::reverse(events);
  if (status && groups_ == group_ends::with_child) remove(key);
  return events;
}

GANGWAY_INLINE bool process_supervisor::is_stopped(process_key key) const {
  siginfo_t info{};
  return ::waitid(P_PID, pid(key), &info, WSTOPPED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
}

GANGWAY_INLINE void process_supervisor::remove(process_key key) {
  const auto found = processes_.find(key);
  if (found == processes_.end()) return;
  unwatch(found->second.child.exit_descriptor());
  for (const descriptor& stream : found->second.streams) {
    if (stream) unwatch(stream.get());
  }
  processes_.erase(found);
}

GANGWAY_INLINE void process_supervisor::watch(process_key key, int file) {
  epoll_event interest{.events = EPOLLIN, .data = {.u32 = key}};
  if (::epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, file, &interest) != 0) fail_system("cannot watch process {}", pid(key));
}

GANGWAY_INLINE void process_supervisor::unwatch(int file) const {
  ::epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, file, nullptr);
}

GANGWAY_INLINE std::string process_supervisor::read_available(descriptor& stream) const {
  if (!stream) return {};
  int available = 0;
  ::ioctl(stream.get(), FIONREAD, &available);
  std::string bytes(std::max(available, 1), '\0');  // At least one byte, to tell an empty stream from an ended one.
  const auto count = ::read(stream.get(), bytes.data(), bytes.size());
  if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) {
    unwatch(stream.get());
    stream = {};
  }
  bytes.resize(std::max<ssize_t>(count, 0));
  return bytes;
}

GANGWAY_INLINE std::string line_buffer::append(std::string_view bytes) {
  constexpr std::size_t longest_line = 1 << 20;
  std::string lines;
  if (const std::size_t whole = bytes.rfind('\n') + 1; whole > 0) {
    lines = std::exchange(unfinished_, {}).append(bytes.substr(0, whole));
    bytes.remove_prefix(whole);
  }
  unfinished_ += bytes;
  if (unfinished_.size() >= longest_line) lines += flush();
  return lines;
}

GANGWAY_INLINE std::string line_buffer::flush() {
  return unfinished_.empty() ? std::string{} : std::exchange(unfinished_, {}) + '\n';
}

}  // namespace gangway::detail
