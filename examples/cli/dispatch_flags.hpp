#pragma once

#include <cstdint>
#include <string>

#include "dispatch_command.hpp"
#include "flags.hpp"
#include "graph_flags.hpp"

namespace cli {

inline void add_dispatch(CLI::App& app, action& chosen) {
  const auto [flags, dispatch] =
      add<dispatch_command>(app, chosen, "dispatch", "Write each partition's graph, halo and features for a trainer");
  gangway::dispatch_options& options = dispatch.options;
  add_folder(flags, "--dataset", dispatch.dataset, dataset_help)->required();
  add_text(flags, "--parts", "PATH", dispatch.parts, parts_help)->required();
  add_parts_from(flags, dispatch.parts_from);
  add_folder(flags, "--out", dispatch.out, "The folder to write, which all hosts must share")->required();
  const auto store_format = [&options](const std::string& name) {
    options.format = name == "npy" ? gangway::dispatch_format::npy : gangway::dispatch_format::dgl;
  };
  add_value(flags, "--format", "", store_format, "DGL's files (the default), or CSC arrays and features as .npy files")
      ->check(CLI::IsMember({"dgl", "npy"}));
  const auto store_memory = [&options](const std::string& text) {
    const auto mebibytes = parse_in_range<std::uint64_t>(text, 1, 1 << 30);
    if (!mebibytes) throw CLI::ValidationError{"--memory", text + " is not a whole number of MiB from 1 to 2^30"};
    options.memory_bytes = *mebibytes << 20;
  };
  add_value(flags, "--memory", "MIB", store_memory, "Each worker's memory budget (default 512)");
  add_checkpoint_flags(flags, dispatch.checkpoint, dispatch.checkpoint_interval);
  add_job_flags(flags, dispatch.job);
}

}  // namespace cli
