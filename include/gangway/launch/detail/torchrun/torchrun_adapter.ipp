#pragma once

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/environment.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/elastic/detail/io/driver_address.hpp>
#include <gangway/launch/detail/agent/worker_environment.hpp>
#include <gangway/launch/detail/torchrun/substitute.hpp>
#include <gangway/launch/detail/torchrun/torchrun_adapter.hpp>
#include <gangway/probe/detail/number_list.hpp>
#include <gangway/probe/detail/sysfs.hpp>
#include <gangway/probe/take_inventory.hpp>

namespace gangway::detail::control {

/// A variable as the program will see it.
inline std::optional<std::string> variable_of(const command& program, const char* name) {
  if (const auto found = program.environment.find(name); found != program.environment.end()) return found->second;
  const char* inherited = std::getenv(name);
  return inherited == nullptr ? std::nullopt : std::optional<std::string>{inherited};
}

inline void use_virtual_local_rank(command& program, int local_rank) {
  std::string gpu = std::to_string(local_rank);
  if (const auto visible = variable_of(program, "CUDA_VISIBLE_DEVICES")) {
    const auto gpus = words_of(*visible, ", \t");
    if (local_rank >= std::ssize(gpus)) {
      fail(errc::invalid_argument, "--virtual-local-rank needs a GPU for local rank {}, but CUDA_VISIBLE_DEVICES is {}",
           local_rank, excerpt(*visible));
    }
    gpu = gpus[local_rank];
  }
  program.environment["CUDA_VISIBLE_DEVICES"] = gpu;
  program.environment["LOCAL_RANK"] = "0";
}

inline std::string tee_prefix(const std::string& role, int rank, int local_rank) {
  const char* given = std::getenv("TORCHELASTIC_LOG_LINE_PREFIX_TEMPLATE");
  if (given == nullptr || *given == '\0') return fmt::format("[{}{}]:", role, local_rank);
  const std::string ranked =
      substitute(substitute(given, "rank", std::to_string(rank)), "local_rank", std::to_string(local_rank));
  return substitute(ranked, "role_name", role);
}

GANGWAY_INLINE void torchrun_adapter::open(const agent_config& config, const any_probe& probe, const command& program) {
  serves_store_ =
      program.environment.contains(torch_store_variable) && variable_of(program, torch_store_variable) == "True";
  master_ = std::make_unique<master_store>(options_, serves_store_);
  // A job that listens lists its driver's machine as localhost, and admits no other host of that name.
  if (options_.has_static_endpoint && config.host == "localhost") {
    master_->publish_driver(driver_address::parse(config.addresses.front()).port);
  }
  if (!options_.binding) return;
  const inventory host = take_inventory(probe);
  if (const device_pool* gpus = host.pool("GPU")) {
    for (const device& each : gpus->devices) numa_.gpu_nodes.push_back(std::max(each.numa_node, 0));
  }
  numa_.allowed_cpus =
      probing::parse_cpu_list(probing::field(probing::read_attribute("/proc/self/status"), "Cpus_allowed_list:"));
}

GANGWAY_INLINE std::vector<int> torchrun_adapter::prepare(const start_worker& order, const std::string& job,
                                                          command& program) {
  // A replacement in a job that regroups in place has no ranks yet.
  const int local_rank = order.ranks ? order.ranks->place.local_rank : order.slot;
  std::vector<int> cpus = options_.binding ? numa_cpus(numa_, *options_.binding, local_rank) : std::vector<int>{};
  program.environment.try_emplace("TORCHELASTIC_RUN_ID", options_.default_run_id.value_or(job));
  program.environment.try_emplace("ROLE_NAME", options_.default_role.value_or(order.role));
  worker_adapter::prepare(order, job, program);
  set_variables(order, local_rank, program);
  if (options_.substitutes_local_rank) {
    for (std::string& each : program.arguments) each = substitute(each, "local_rank", std::to_string(local_rank));
  }
  open_files(order, local_rank, program);
  return cpus;
}

GANGWAY_INLINE void torchrun_adapter::set_variables(const start_worker& order, int local_rank, command& program) {
  if (options_.role) program.environment["ROLE_NAME"] = options_.role;
  if (options_.virtual_local_rank) use_virtual_local_rank(program, local_rank);
  if (!order.ranks) return;
  const auto [address, port] = master_->prepare(*order.ranks);
  program.environment["MASTER_ADDR"] = address;
  program.environment["MASTER_PORT"] = std::to_string(port);
  if (serves_store_) program.environment[torch_store_variable] = "True";
}

GANGWAY_INLINE void torchrun_adapter::open_files(const start_worker& order, int local_rank, command& program) {
  if (order.ranks ? local_rank == 0 : folders_.attempt().empty()) {
    folders_.begin_attempt(variable_of(program, "TORCHELASTIC_RUN_ID").value_or(""),
                           order.ranks ? order.ranks->restarts : 0);
  }
  const int rank = order.ranks ? order.ranks->place.rank : local_rank;
  const std::string prefix = tee_prefix(variable_of(program, "ROLE_NAME").value_or(""), rank, local_rank);
  worker_files files{.recorded = error_file{folders_.make_for_rank(local_rank)},
                     .output = {{options_.logs, folders_, local_rank, false, prefix}},
                     .errors = {{options_.logs, folders_, local_rank, true, prefix}},
                     .is_alone = order.ranks && order.ranks->place.size == 1};
  program.environment["TORCHELASTIC_ERROR_FILE"] = files.recorded.path();
  workers_.emplace(order.worker, std::move(files));
}

GANGWAY_INLINE worker_printed torchrun_adapter::on_output(worker_id id, bool is_error, std::string_view bytes) {
  worker_files& worker = workers_.at(id);
  worker_stream& stream = worker.stream(is_error);
  const std::string unsaved = stream.log.save(log_writes_, bytes);
  worker_printed printed = worker_adapter::on_output(id, is_error, bytes);
  const std::string_view rest = bytes.substr(bytes.rfind('\n') + 1);
  stream.is_mid_line &= rest.size() == bytes.size();
  // A progress bar redraws its line, and a lone worker may be showing a prompt. Any other line waits for its end.
  if (stream.is_mid_line || rest.find('\r') != std::string_view::npos || (worker.is_alone && workers_.size() == 1)) {
    if (const std::string line = unfinished(id, is_error).flush(); !line.empty()) {
      printed.lines.append(line, 0, line.size() - 1);
      stream.is_mid_line = true;
    }
  }
  printed.lines.insert(0, unsaved);
  printed.prefix = stream.log.prefix();
  printed.is_hidden = stream.log.is_hidden();
  return printed;
}

GANGWAY_INLINE void torchrun_adapter::add_recorded_error(worker_exited& report) const {
  if (const auto found = workers_.find(report.worker); found != workers_.end()) found->second.recorded.add_to(report);
}

GANGWAY_INLINE std::vector<worker_printed> torchrun_adapter::finish(worker_id id) {
  std::vector<worker_printed> ends = worker_adapter::finish(id);
  auto worker = workers_.extract(id);
  if (!worker) return ends;
  for (const bool is_error : {false, true}) {
    worker_stream& stream = worker.mapped().stream(is_error);
    if (std::string unsaved = stream.log.finish(log_writes_); !unsaved.empty()) {
      ends.insert(ends.begin(), {id, is_error, std::move(unsaved)});
    }
    if (stream.is_mid_line) ends.push_back({id, is_error, "\n"});
  }
  for (worker_printed& each : ends) {
    const stream_log& log = worker.mapped().stream(each.is_error).log;
    each.prefix = log.prefix();
    each.is_hidden = log.is_hidden();
  }
  if (workers_.empty()) master_->on_workers_gone();
  return ends;
}

}  // namespace gangway::detail::control
