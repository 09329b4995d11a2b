#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstring>
#include <string_view>

#include <dirent.h>
#include <sys/syscall.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/spawn.hpp>

namespace gangway::detail {

GANGWAY_INLINE pipe_ends make_pipe(int flags) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC | flags) != 0) fail_system("cannot make a pipe");
  return {descriptor{ends[0]}, descriptor{ends[1]}};
}

GANGWAY_INLINE std::string find_program(const command& what) {
  if (what.program.find('/') != std::string::npos) return std::filesystem::absolute(what.program);
  const char* search = std::getenv("PATH");
  if (const auto changed = what.environment.find("PATH"); changed != what.environment.end()) {
    search = changed->second ? changed->second->c_str() : nullptr;
  }
  for (std::string_view rest = search != nullptr ? search : "/usr/local/bin:/usr/bin:/bin"; !rest.empty();) {
    const auto folder = rest.substr(0, rest.find(':'));
    rest.remove_prefix(std::min(folder.size() + 1, rest.size()));
    const auto candidate = std::filesystem::path{folder} / what.program;
    std::error_code unreadable;
    if (is_regular_file(candidate, unreadable) && ::access(candidate.c_str(), X_OK) == 0) return absolute(candidate);
  }
  fail(errc::system, "cannot run '{}': no such program on PATH", what.program);
}

GANGWAY_INLINE spawner::spawner(const command& what, std::vector<int> sources, const pipe_ends& parent_death_pipe)
    : what_{what}, path_{find_program(what)}, sources_{std::move(sources)}, parent_death_pipe_{parent_death_pipe} {
  for (char** entry = ::environ; *entry != nullptr; ++entry) {
    if (!what.environment.contains({*entry, std::strcspn(*entry, "=")})) variables_.emplace_back(*entry);
  }
  for (const auto& [name, value] : what.environment) {
    if (value) variables_.push_back(name + '=' + *value);
  }
  argv_.push_back(c_string(what.program));
  for (const auto& argument : what.arguments) argv_.push_back(c_string(argument));
  argv_.push_back(nullptr);
  for (const auto& variable : variables_) envp_.push_back(c_string(variable));
  envp_.push_back(nullptr);
}

GANGWAY_INLINE pid_t spawner::start() {
  pipe_ends error_pipe = make_pipe(O_NONBLOCK);
  const pid_t child = vfork_and_exec(error_pipe.writing.get());
  if (child < 0) fail_to_create(fmt::format("a process for '{}'", what_.program), errno);
  error_pipe.writing = {};
  wait_for_any({error_pipe.reading.get()}, std::chrono::seconds{10});
  failure cause{};
  if (::read(error_pipe.reading.get(), &cause, sizeof cause) != sizeof cause) return child;
  ::waitpid(child, nullptr, 0);
  fail_to_start(cause);
}

GANGWAY_INLINE char* spawner::c_string(const std::string& text) const {
  if (text.find('\0') != std::string::npos) {
    fail(errc::invalid_argument, "cannot run '{}': an argument or variable contains a NUL byte", what_.program);
  }
  return const_cast<char*>(text.c_str());
}

[[gnu::noinline]] GANGWAY_INLINE pid_t spawner::vfork_and_exec(int error_pipe) {
  const signals_blocked blocked;
  const pid_t child = ::vfork();  // NOLINT(bugprone-unsafe-functions): posix_spawn cannot call F_SETOWN
  if (child == 0) {
    exec_in_child(error_pipe);
    ::_exit(127);
  }
  return child;
}

[[gnu::noinline]] GANGWAY_INLINE void spawner::exec_in_child(int error_pipe) noexcept {
  const int moved = ::fcntl(error_pipe, F_DUPFD_CLOEXEC, sources_.size());
  if (moved >= 0) error_pipe = moved;
  step at = step::prepare;
  if (moved >= 0 && (!what_.own_group || ::setpgid(0, 0) == 0) && arm_parent_death_signal() && arrange_descriptors()) {
    at = step::enter_folder;
    if (what_.folder.empty() || ::chdir(what_.folder.c_str()) == 0) {
      at = step::execute;
      reset_signals();
      ::execvpe(path_.c_str(), argv_.data(), envp_.data());  // Hands a script without a #! line to the shell.
    }
  }
  const failure cause{at, errno};
  [[maybe_unused]] const auto written = ::write(error_pipe, &cause, sizeof cause);
}

GANGWAY_INLINE bool spawner::arm_parent_death_signal() const noexcept {
  const auto arm = [&](int end) {
    return ::fcntl(end, F_SETOWN, what_.own_group ? -::getpid() : ::getpid()) == 0 &&
           ::fcntl(end, F_SETSIG, what_.orphan_signal) == 0 && ::fcntl(end, F_SETFL, O_ASYNC) == 0;
  };
  return !parent_death_pipe_.reading ||
         (arm(parent_death_pipe_.reading.get()) && arm(parent_death_pipe_.writing.get()));
}

GANGWAY_INLINE bool spawner::arrange_descriptors() noexcept {
  const int count = static_cast<int>(sources_.size());
  // Move the sources above the targets first, since one source's number may be another's destination.
  for (int& source : sources_) {
    if (source < 0) continue;
    source = ::fcntl(source, F_DUPFD_CLOEXEC, count);
    if (source < 0) return false;
  }
  for (int target = 0; target < count; ++target) {
    if (sources_[target] >= 0 && ::dup2(sources_[target], target) < 0) return false;
  }
  close_on_exec_from(count);
  return true;
}

// `close_range` needs Linux 5.11, and `opendir` allocates. Trying every number can take a billion calls in a container.
GANGWAY_INLINE void spawner::close_on_exec_from(int first) const noexcept {
  const int folder = ::open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) {
    for (int number = first; number < descriptor_limit_; ++number) ::fcntl(number, F_SETFD, FD_CLOEXEC);
    return;
  }
  std::array<char, 4096> entries;
  for (long size = 0; (size = ::syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0;) {
    decltype(dirent64::d_reclen) length = 0;
    for (const char* entry = entries.data(); entry < entries.data() + size; entry += length) {
      std::memcpy(&length, entry + offsetof(dirent64, d_reclen), sizeof length);
      int number = -1;
      std::from_chars(entry + offsetof(dirent64, d_name), entry + length, number);
      if (number >= first) ::fcntl(number, F_SETFD, FD_CLOEXEC);
    }
  }
}

GANGWAY_INLINE void spawner::reset_signals() noexcept {
  for (int number = 1; number < NSIG; ++number) {
    const bool is_always_reset = number == SIGPIPE || number == SIGXFSZ || number == SIGCHLD || number == SIGTERM;
    if (std::signal(number, SIG_DFL) == SIG_IGN && !is_always_reset) std::signal(number, SIG_IGN);
  }
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

GANGWAY_INLINE void spawner::fail_to_start(failure cause) const {
  if (cause.at == step::execute && cause.number == ENOENT && ::access(path_.c_str(), F_OK) == 0) {
    fail(errc::system, "cannot run '{}': its #! line names a missing interpreter, or ends in CRLF", what_.program);
  }
  errno = cause.number;
  if (cause.at == step::enter_folder) fail_system("cannot run '{}' in {}", what_.program, what_.folder.string());
  fail_system("cannot run '{}'", what_.program);
}

}  // namespace gangway::detail
