#pragma once

#include <initializer_list>
#include <set>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/dispatch/config_writer.hpp>
#include <gangway/graph/detail/dispatch/dispatch_folder.hpp>
#include <gangway/graph/detail/dispatch/npy_names.hpp>
#include <gangway/graph/detail/io/prepared_output.hpp>

namespace gangway::detail {

/// What a dispatch wrote, according to its config.
struct dispatched_files {
  std::int64_t partitions = 0;
  std::set<std::filesystem::path> in_each_partition;
  std::set<std::filesystem::path> id_lists;  ///< Relative to their folder.
};

inline std::set<std::filesystem::path> npy_files_of_partition(const json_value& config) {
  namespace names = npy_names;
  std::set<std::filesystem::path> files;
  const auto add_type = [&](const std::filesystem::path& folder, const json_value& features,
                            std::initializer_list<std::string_view> arrays) {
    for (const auto array : arrays) files.insert(folder / array);
    for (const auto& feature : features.items()) files.insert(folder / names::feature(feature.text()));
  };
  for (const auto& [type, number] : config["ntypes"].members()) {
    add_type(names::nodes(number.integer(0)), config["node_features"][type], {names::ids, names::halo});
  }
  for (const auto& [type, number] : config["etypes"].members()) {
    add_type(names::edges(number.integer(0)), config["edge_features"][type],
             {names::ids, names::indptr, names::indices, names::edge_rows});
  }
  return files;
}

/// It has no partitions if the file is anything but a partition config.
inline dispatched_files files_named_by(const std::filesystem::path& config_file) {
  try {
    const auto config = json_value::load(config_file);
    if (!config.find("node_map")) return {};
    dispatched_files files;
    files.partitions = config["num_parts"].integer();
    if (config.find("format")) {
      files.in_each_partition = npy_files_of_partition(config);
    } else {
      files.in_each_partition = {"graph.dgl", "node_feat.dgl", "edge_feat.dgl", "orig_nids.dgl", "orig_eids.dgl"};
    }
    if (const auto lists = config.find(original_id_lists)) {
      for (const auto& [type, list] : lists->members()) {
        files.id_lists.insert(std::filesystem::path{list["path"].text()}.lexically_relative(original_id_lists));
      }
    }
    return files;
  } catch (const error&) {
    return {};
  }
}

[[noreturn]] inline void refuse_to_replace(const std::filesystem::path& path) {
  fail(errc::invalid_argument, "{} is not from a dispatch; move it, or choose a new folder", path.string());
}

/// Other files are the user's. They cannot stay either, because they would describe partitions that are gone.
inline void require_only(const std::filesystem::path& folder, const std::set<std::filesystem::path>& dispatched) {
  std::error_code absent;
  if (!is_directory(symlink_status(folder, absent))) refuse_to_replace(folder);
  for (const auto& name : files_under(folder)) {
    if (!dispatched.contains(name)) refuse_to_replace(folder / name);
  }
}

GANGWAY_INLINE dispatch_folder::dispatch_folder(const std::filesystem::path& path,
                                                const std::vector<std::filesystem::path>& inputs, bool resumable)
    : folder_{path, inputs, partition_config_file} {
  if (resumable) folder_.keep_unfinished_work();
  remove_earlier_output();
  work_ = folder_.open_work_folder();
}

GANGWAY_INLINE dispatch_folder::dispatch_folder(output_folder::take_over tag, const std::filesystem::path& path,
                                                const std::vector<std::filesystem::path>& inputs, bool resumable)
    : folder_{tag, path, inputs, partition_config_file}, work_{work_folder_of(path)} {
  if (resumable) folder_.keep_unfinished_work();
}

GANGWAY_INLINE void dispatch_folder::commit(const std::string& attempt) {
  folder_.commit_prepared(output_in(work_ / attempt), [this] { remove_earlier_output(); });
}

GANGWAY_INLINE void dispatch_folder::remove_earlier_output() {
  const dispatched_files earlier = files_named_by(folder_.path() / partition_config_file);
  std::error_code problem;
  for (const auto& entry : std::filesystem::directory_iterator{folder_.path(), problem}) {
    const std::string name = entry.path().filename();
    const auto number = name.starts_with("part") ? parse_integer<std::uint32_t>(name.substr(4)) : std::nullopt;
    const bool is_partition = number && name == fmt::format("part{}", *number);
    if (!is_partition && name != partition_config_file && name != original_id_lists) continue;
    folder_.remove(name);
    if (number.value_or(0) >= earlier.partitions) refuse_to_replace(entry.path());
    if (name == partition_config_file) continue;
    require_only(entry.path(), is_partition ? earlier.in_each_partition : earlier.id_lists);
  }
}

}  // namespace gangway::detail
