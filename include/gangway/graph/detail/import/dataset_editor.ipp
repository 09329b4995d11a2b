#pragma once

#include <algorithm>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/json/reader.hpp>
#include <gangway/graph/detail/formats/feature_names.hpp>
#include <gangway/graph/detail/import/dataset_editor.hpp>
#include <gangway/graph/metadata.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::filesystem::path class_names_beside(std::filesystem::path array) {
  return array.replace_extension(".classes.txt");
}

/// Version 0.1 kept no list of the files that it wrote, but always gave them these names.
inline bool has_fixed_import_name(const std::filesystem::path& file, const std::filesystem::path& folder) {
  std::string name = file.filename();
  std::erase_if(name, [](char each) { return each >= '0' && each <= '9'; });
  const auto names = words_of("edges-.csv edge_weights-.npy node_ids.txt node_sizes.npy node_weights.npy");
  return file == folder / file.filename() && std::ranges::count(names, name) > 0;
}

GANGWAY_INLINE dataset_editor::dataset_editor(const std::filesystem::path& folder,
                                              const std::vector<std::filesystem::path>& inputs, std::string name)
    : output_{folder, inputs}, new_name_{std::move(name)}, graph_{folder / "metadata.json", new_name_} {
  if (!path_exists(graph_.metadata)) return;
  try {
    read_existing();
  } catch (const error& failure) {
    if (failure.code() != errc::bad_input) throw;
    fail(errc::invalid_argument,
         "{} is not from an import, nor a dataset to add to; move it, or choose a new folder ({})",
         graph_.metadata.string(), failure.what());
  }
}

GANGWAY_INLINE void dataset_editor::read_existing() {
  graph_ = read_dataset(graph_.metadata);
  const auto root = json_value::load(graph_.metadata);
  for (const auto& [key, value] : root.members()) {
    if (!is_metadata_key(key)) extras_.other_keys.emplace_back(key, value.dump());
  }
  if (const auto format = root.find("imported_from")) extras_.imported_from = format->text();
  const auto named = graph_.files();
  std::set<std::filesystem::path> candidates{named.begin() + 1, named.end()};
  if (const auto listed = root.find("imported_files")) {
    for (const auto& file : named) candidates.insert(class_names_beside(file));
    for (const auto& name : listed->items()) {
      const std::filesystem::path relative = name.text();
      const bool inside = relative.is_relative() && std::ranges::count(relative, "..") == 0;
      if (inside && candidates.contains(folder() / relative)) extras_.imported_files.insert(folder() / relative);
    }
  } else if (!extras_.imported_from.empty()) {
    std::erase_if(candidates, [&](const auto& file) { return !has_fixed_import_name(file, folder()); });
    extras_.imported_files = std::move(candidates);
  }
}

GANGWAY_INLINE void dataset_editor::start_anew() {
  if (!graph_.node_types.empty() && extras_.imported_from.empty()) {
    fail(errc::invalid_argument, "{} is not from an import; move it, or choose a new folder", graph_.metadata.string());
  }
  while (!extras_.imported_files.empty()) discard(std::filesystem::path{*extras_.imported_files.begin()});
  graph_ = {graph_.metadata, new_name_};
  extras_.imported_from.clear();
}

GANGWAY_INLINE std::size_t dataset_editor::node_type_named(std::string_view name) {
  auto& types = graph_.node_types;
  const auto* const found = find_named(types, name);
  if (found != nullptr) return found - types.data();
  types.push_back({.name = std::string{name}});
  return types.size() - 1;
}

GANGWAY_INLINE dataset_editor::new_file dataset_editor::add_file(const std::filesystem::path& name) {
  const auto used = graph_.files();
  const auto is_taken = [&](const std::filesystem::path& file) {
    return extras_.imported_files.contains(file) || (!discarded_.contains(file) && std::ranges::count(used, file) > 0);
  };
  auto free = name;
  for (int number = 2; is_taken(folder() / free); ++number) {
    free.replace_filename(fmt::format("{}.{}{}", name.stem().string(), number, name.extension().string()));
  }
  const auto path = folder() / free;
  if (path_exists(path) && !discarded_.contains(path)) {
    fail(errc::invalid_argument, "{} is not from an import; move it, or choose a new folder", path.string());
  }
  extras_.imported_files.insert(path);
  return {path, output_.add(free)};
}

GANGWAY_INLINE void dataset_editor::finish(const new_file& file) {
  // An open file has no name yet, so a killed import leaves nothing of it. But descriptors are limited.
  constexpr std::size_t max_open_files = 40;
  file.content.flush();
  if (++open_files_ > max_open_files) output_.close(file.content);
}

GANGWAY_INLINE void dataset_editor::discard(const std::filesystem::path& file) {
  if (extras_.imported_files.erase(file) == 0) return;
  discarded_.insert(file);
  output_.remove(file.lexically_relative(folder()));
}

GANGWAY_INLINE void dataset_editor::discard_all(const std::vector<std::filesystem::path>& files,
                                                std::string_view what) {
  for (const auto& file : files) {
    discard(file);
    discard(class_names_beside(file));
    if (discarded_.contains(file)) continue;
    fail(errc::invalid_argument, "{} has {}, which is not from an import; choose another name or a new folder",
         graph_.metadata.string(), what);
  }
}

GANGWAY_INLINE void dataset_editor::remove_feature(std::vector<dataset::feature>& features, std::string_view name) {
  const auto* const found = find_named(features, name);
  if (found == nullptr) return;
  discard_all(found->chunks, fmt::format("the feature {}", name));
  features.erase(features.begin() + (found - features.data()));
}

GANGWAY_INLINE dataset dataset_editor::commit() {
  if (graph_.nodes() > max_graph_size || graph_.edges() > max_graph_size ||
      std::max(graph_.node_types.size(), graph_.edge_types.size()) > max_graph_types) {
    fail(errc::bad_input, "the dataset would be over the limit of 2^56 nodes or edges, or of 2^16 types");
  }
  output_.add("metadata.json").write(format_metadata(graph_, extras_));
  output_.commit("metadata.json");
  return read_dataset(graph_.metadata);
}

}  // namespace gangway::detail
