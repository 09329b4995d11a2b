#include <algorithm>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/chrono.h>
#include <unistd.h>

#include <gangway/core/detail/os/append_file.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/elastic/options.hpp>

#include "job_commands.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;
namespace gw = gangway;
using gw::detail::append_file;

const char* stream_name(const gw::worker_output& output) { return output.is_error ? "stderr" : "stdout"; }

/// In horovodrun's form, which people's scripts already parse.
std::string with_prefix(const gw::worker_output& output, bool timestamps) {
  std::string prefix = fmt::format("[{}]<{}>:", output.rank, stream_name(output));
  if (timestamps) {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    prefix.insert(0, fmt::format("{:%a %b %e %T %Y}", *::localtime_r(&now, &local)));
  }
  std::string text;
  for (std::string_view rest = output.lines; !rest.empty();) {
    const auto line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    text.append(prefix).append(line);
    rest.remove_prefix(line.size());
  }
  return text;
}

/// Keeps each rank's output, through all its restarts. No file stays open, since ranks may outnumber descriptors.
class rank_files {
 public:
  explicit rank_files(fs::path folder) : folder_{std::move(folder)} {
    if (!folder_.empty()) gw::detail::make_folder(folder_);
  }

  void keep(const gw::worker_output& output) {
    if (folder_.empty()) return;
    const fs::path own = folder_ / fmt::format("rank.{}", output.rank);
    if (begun_.insert(output.rank).second) {
      gw::detail::make_folder(own);
      for (const char* name : {"stdout", "stderr"}) append_file{own / name, append_file::opening::afresh}.append("");
    }
    append_file{own / stream_name(output), append_file::opening::continued}.append(output.lines);
  }

 private:
  fs::path folder_;
  std::set<int> begun_;
};

/// torchrun takes every program for a script. Here one that could run by itself is left to do so.
bool needs_python(const run_command& run) {
  if (run.no_python || run.is_module) return run.is_module;
  const std::string& file = run.program.front();
  const bool is_executable = ::access(file.c_str(), X_OK) == 0;
  if (file.ends_with(".py")) return run.torchrun.given() || (!is_executable && fs::exists(file));
  return run.torchrun.given() && !is_executable && fs::is_regular_file(file);
}

gw::command workers_of(const run_command& run) {
  if (run.program.empty()) return {};
  std::vector<std::string> words = run.program;
  const bool is_script = needs_python(run);
  if (run.is_module) words.insert(words.begin(), "-m");
  if (is_script) words.insert(words.begin(), {gw::detail::variable("PYTHON_EXEC").value_or("python3"), "-u"});
  gw::command workers{.program = words.front(),
                      .arguments = {words.begin() + 1, words.end()},
                      .environment = {{"GANGWAY_TRANSPORT", run.job.transport}}};
  const std::string name = fs::path{workers.program}.filename();
  const bool is_python = is_script || name.starts_with("python") || name.ends_with(".py");
  if (run.torch_store.value_or(is_python || run.torchrun.given())) {
    workers.environment["TORCHELASTIC_USE_AGENT_STORE"] = "True";
  }
  if (run.torchrun.id) workers.environment["TORCHELASTIC_RUN_ID"] = run.torchrun.id;
  if (run.torchrun.role) workers.environment["ROLE_NAME"] = run.torchrun.role;
  return workers;
}

}  // namespace

int run_command::run() const {
  // An agent has the driver's flags, but has no part in deciding who drives.
  const job_settings settled = gw::detail::variable("GANGWAY_AGENT") ? job : torchrun.applied_to(job);
  return settled.run(workers_of(*this),
                     [this, files = rank_files{output_folder}](const gw::worker_output& output) mutable {
                       files.keep(output);
                       gw::detail::print_now(output.is_error || job.logs_to_stdout() ? stderr : stdout,
                                             no_prefix ? output.lines : with_prefix(output, timestamps));
                     });
}

}  // namespace cli
