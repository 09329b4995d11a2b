#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/launch/detail/agent/worker_adapter.hpp>
#include <gangway/launch/detail/torchrun/error_file.hpp>
#include <gangway/launch/detail/torchrun/master_store.hpp>
#include <gangway/launch/detail/torchrun/numa_cpus.hpp>
#include <gangway/launch/detail/torchrun/worker_logs.hpp>
#include <gangway/launch/torchrun_options.hpp>

namespace gangway::detail::control {

/// Does for one host's workers what torchrun's agent does: the store, log files, the error file and CPU binding.
class torchrun_adapter final : public worker_adapter {
 public:
  explicit torchrun_adapter(const torchrun_options& options) : options_{options}, folders_{options.logs} {}

  void open(const agent_config& config, const any_probe& probe, const command& program) override;
  void on_gang_forming() override { master_->on_gang_forming(); }
  std::vector<int> prepare(const start_worker& order, const std::string& job, command& program) override;
  worker_printed on_output(worker_id id, bool is_error, std::string_view bytes) override;
  void add_recorded_error(worker_exited& report) const override;
  std::vector<worker_printed> finish(worker_id id) override;

 private:
  struct worker_stream {
    stream_log log;
    bool is_mid_line = false;  ///< The driver has part of the current line.
  };

  struct worker_files {
    error_file recorded;
    worker_stream output, errors;
    bool is_alone = false;  ///< It is the job's only worker.

    worker_stream& stream(bool is_error) { return is_error ? errors : output; }
  };

  void set_variables(const start_worker& order, int local_rank, command& program);
  void open_files(const start_worker& order, int local_rank, command& program);

  const torchrun_options& options_;
  bool serves_store_ = false;
  std::unique_ptr<master_store> master_;
  numa_host numa_;
  log_folders folders_;
  write_queue log_writes_;
  std::map<worker_id, worker_files> workers_;
};

}  // namespace gangway::detail::control

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/launch/detail/torchrun/torchrun_adapter.ipp>
#endif
