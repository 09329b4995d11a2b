#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/dispatch/config_writer.hpp>
#include <gangway/graph/detail/dispatch/dispatch_folder.hpp>

namespace gangway::detail {

/// The number of partitions in a partition config, or 0 if the file is anything else.
inline std::int64_t partitions_in_config(const std::filesystem::path& file) {
  try {
    const auto config = json_value::load(file);
    return config.find("node_map") ? config["num_parts"].integer() : 0;
  } catch (const error&) {
    return 0;
  }
}

GANGWAY_INLINE dispatch_folder::dispatch_folder(const std::filesystem::path& path,
                                                const std::vector<std::filesystem::path>& inputs, bool resumable)
    : folder_{path, inputs} {
  if (resumable) folder_.keep_unfinished_work();
  remove_earlier_output();
  work_ = folder_.open_work_folder();
}

GANGWAY_INLINE void dispatch_folder::commit(const std::string& attempt) {
  remove_earlier_output();
  folder_.adopt(output_in(work_ / attempt));
  folder_.commit(partition_config_file);
}

GANGWAY_INLINE void dispatch_folder::remove_earlier_output() {
  const std::int64_t partitions = partitions_in_config(folder_.path() / partition_config_file);
  std::error_code problem;
  for (const auto& entry : std::filesystem::directory_iterator{folder_.path(), problem}) {
    const std::string name = entry.path().filename();
    const auto number = name.starts_with("part") ? parse_integer<std::uint32_t>(name.substr(4)) : std::nullopt;
    if (!number && name != partition_config_file && name != original_id_lists) continue;
    folder_.remove(name);
    if (number.value_or(0) < partitions) continue;
    fail(errc::invalid_argument, "{} is not from a dispatch; move it, or choose a new folder", entry.path().string());
  }
}

}  // namespace gangway::detail
