#pragma once

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/writer.hpp>
#include <gangway/core/detail/os/append_file.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/core/detail/os/this_process.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/launch/detail/torchrun/store_listener.hpp>
#include <gangway/launch/detail/torchrun/torchrun_adapter.hpp>
#include <gangway/launch/process_launcher.hpp>
#include <gangway/launch/torchrun.hpp>
#include <gangway/net/detail/address.hpp>
#include <gangway/net/detail/host_and_port.hpp>
#include <gangway/net/detail/interfaces.hpp>

namespace gangway::detail {

/// The start of the script that a word of a command names, here or on the `PATH`. It is empty for anything else.
inline std::string script_named(const std::string& word) {
  const char* search_path = std::getenv("PATH");
  auto folders = words_of(search_path != nullptr && word.find('/') == std::string::npos ? search_path : "", ":");
  folders.insert(folders.begin(), ".");
  for (const std::filesystem::path folder : folders) {
    std::error_code absent;
    if (!is_regular_file(folder / word, absent)) continue;
    std::string text(std::size_t{64} << 10, '\0');
    text.resize(std::ifstream{folder / word}.read(text.data(), std::ssize(text)).gcount());
    return text.starts_with("#!") || word.ends_with(".sh") ? text : "";
  }
  return "";
}

/// Such as `python3.13t`, but not `pythonpath`.
inline bool is_python_name(std::string_view name) {
  return name == "python" || (name.starts_with("python") && name[6] >= '0' && name[6] <= '9');
}

/// Whether shell text names Python, or a script that does, down to `depth` scripts.
inline bool leads_to_python(std::string_view text, int depth) {
  std::set<std::string_view> words;
  for (const std::string_view line : words_of(text, "\n")) {
    if (trim(line).starts_with('#') && !line.starts_with("#!")) continue;
    for (const std::string_view word : words_of(line, " \t\r\"'`;&|(){}<>=$#!")) words.insert(word);
  }
  return std::ranges::any_of(words, [&](std::string_view word) {
    const std::string name = lower_case(word.substr(word.rfind('/') + 1));
    return std::ranges::any_of(words_of(name, ":-"), is_python_name) || name.ends_with(".py") ||
           (depth > 0 && leads_to_python(script_named(std::string{word}), depth - 1));
  });
}

/// Takes a machine-wide lock for `port`. It is an abstract socket, which has no file and is released on exit.
inline bool try_lock_endpoint(std::uint16_t port) {
  static const auto lock =
      descriptor::checked(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "cannot open a socket");
  sockaddr_un name{.sun_family = AF_UNIX};
  fmt::format_to(&name.sun_path[1], "gangway-rendezvous-{}", port);
  return ::bind(lock.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name) == 0;
}

inline void require_free_endpoint(std::uint16_t port) {
  try {
    asio::io_context context{1};
    listen_on(context, every_interface, port);
  } catch (const error& busy) {
    fail(errc::system, "{}; give this job another --master-port or --rdzv-endpoint", busy.what());
  }
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE torchrun_endpoint::torchrun_endpoint(std::string_view text, std::uint16_t default_port) {
  const auto parsed = detail::parse_host_and_port(text);
  if (!parsed) {
    detail::fail(errc::invalid_argument, "invalid rendezvous endpoint {}: expected HOST:PORT", detail::excerpt(text));
  }
  host_ = parsed->host;
  port_ = parsed->port.value_or(default_port);
}

GANGWAY_INLINE torchrun_node torchrun_endpoint::choose_driver(std::optional<bool> drives) const {
  const bool is_local = detail::control::resolves_to_this_machine(host_);
  if (drives ? *drives : is_local && detail::try_lock_endpoint(port_)) {
    detail::require_free_endpoint(port_);
    return {.drives = true};
  }
  if (!is_local) return {.driver_address = detail::join_address(host_, port_)};
  // The driver already uses this machine's name.
  return {.driver_address = detail::join_address(detail::loopback_address(), port_),
          .host_name = fmt::format("{}-{}", detail::own_host_name(), ::getpid())};
}

GANGWAY_INLINE torchrun_master::torchrun_master(const torchrun_node& node, int slots)
    : store_{node.driver_address, 0}, self_{node.host_name.empty() ? detail::own_host_name() : node.host_name, slots} {}

GANGWAY_INLINE std::vector<std::string> torchrun_master::find_driver(deadline until) {
  return {detail::control::find_driver_at(store_.host(), store_.port(), until)};
}

GANGWAY_INLINE std::string torchrun_sort_key(std::optional<int> node_rank, const std::string& address) {
  if (node_rank) return fmt::format("{:010}", *node_rank);
  return fmt::format("{} {:010}", address.empty() ? detail::own_host_name() : address, ::getpid());
}

GANGWAY_INLINE int torchrun_workers_per_node(const inventory& host, std::string_view kind) {
  if (kind != "auto" && kind != "cpu" && kind != "gpu" && kind != "xpu") {
    detail::fail(errc::invalid_argument, "cannot count workers by {}: expected auto, cpu, gpu or xpu",
                 detail::excerpt(kind));
  }
  const device_pool* pool = host.pool("GPU");
  if (kind == "auto" && pool == nullptr && !host.pools.empty()) pool = &host.pools.front();
  if (kind != "cpu" && pool != nullptr && !pool->devices.empty()) return static_cast<int>(pool->devices.size());
  if (kind == "gpu" || kind == "xpu") {
    detail::fail(errc::job_failed, "--nproc-per-node {} found no GPU on this host; see `gangway probe`", kind);
  }
  const auto cpus = host.amounts.find("CPU");
  return cpus == host.amounts.end() ? 1 : std::max(1, static_cast<int>(cpus->second));
}

GANGWAY_INLINE std::vector<int> torchrun_signals(std::string_view names) {
  using named = std::pair<std::string_view, int>;
  static constexpr std::array known{
      named{"SIGHUP", SIGHUP},       named{"SIGINT", SIGINT},   named{"SIGQUIT", SIGQUIT},   named{"SIGABRT", SIGABRT},
      named{"SIGUSR1", SIGUSR1},     named{"SIGUSR2", SIGUSR2}, named{"SIGALRM", SIGALRM},   named{"SIGTERM", SIGTERM},
      named{"SIGCONT", SIGCONT},     named{"SIGTSTP", SIGTSTP}, named{"SIGURG", SIGURG},     named{"SIGXCPU", SIGXCPU},
      named{"SIGVTALRM", SIGVTALRM}, named{"SIGPROF", SIGPROF}, named{"SIGWINCH", SIGWINCH}, named{"SIGIO", SIGIO},
      named{"SIGPWR", SIGPWR}};
  std::vector<int> numbers;
  for (const std::string_view name : detail::words_of(names, ", \t")) {
    const auto* const found = std::ranges::find(known, name, &named::first);
    if (found == known.end()) {
      detail::fail(errc::invalid_argument, "{} is no signal that can end a job: expected names such as SIGTERM,SIGUSR1",
                   detail::excerpt(name));
    }
    if (std::ranges::count(numbers, found->second) == 0) numbers.push_back(found->second);
  }
  return numbers;
}

GANGWAY_INLINE bool may_run_python(const command& program) {
  const auto runs_python = [](const std::string& word) {
    // A word may be shell text, or the name of a script with spaces in it.
    return detail::leads_to_python(word, 2) || detail::leads_to_python(detail::script_named(word), 1);
  };
  return runs_python(program.program) || std::ranges::any_of(program.arguments, runs_python);
}

GANGWAY_INLINE std::vector<std::string> torchrun_run_path_arguments() {
  // It does what PyTorch's `record` does, without the seconds that importing PyTorch takes.
  return {"-u", "-c", R"(import faulthandler, json, os, runpy, sys, time, traceback
faulthandler.enable()
del sys.argv[0]
sys.path[:] = filter(None, sys.path)
try:
    runpy.run_path(sys.argv[0], run_name="__main__")
except Exception as error:
    extra = {"py_callstack": traceback.format_exc(), "timestamp": str(int(time.time()))}
    with open(os.environ["TORCHELASTIC_ERROR_FILE"], "w") as file:
        json.dump({"message": {"message": f"{type(error).__name__}: {error}", "extraInfo": extra}}, file)
    raise)"};
}

GANGWAY_INLINE void become_torchrun_agent_if_asked(const any_probe& probe, const torchrun_options& options) {
  detail::control::torchrun_adapter adapter{options};
  detail::become_agent_if_asked(probe, adapter);
}

GANGWAY_INLINE void record_torchrun_failure(const error& failure) {
  const auto path = detail::variable("TORCHELASTIC_ERROR_FILE");
  if (!path) return;
  const std::string_view text = failure.what();
  try {
    detail::append_file{*path, detail::append_file::open_mode::truncate}.append(fmt::format(
        R"({{"message":{{"message":{},"extraInfo":{{"py_callstack":{},"timestamp":"{}"}}}}}})",
        detail::json_string(text.substr(0, text.find('\n'))), detail::json_string(text), std::time(nullptr)));
  } catch (const error& unwritable) {  // The job's failure matters more.
    std::fprintf(stderr, "gangway: %s\n", unwritable.what());
  }
}

}  // namespace gangway
