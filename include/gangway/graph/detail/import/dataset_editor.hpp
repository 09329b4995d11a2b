#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/dataset.hpp>
#include <gangway/graph/detail/formats/metadata_writer.hpp>
#include <gangway/graph/detail/io/output_folder.hpp>

namespace gangway::detail {

inline constexpr std::string_view default_node_type = "_N";
inline constexpr std::string_view default_edge_type = "_N:_E:_N";

/// The element of `all` that has this name, or null.
template <class Named>
Named* find_named(std::vector<Named>& all, std::string_view name) {
  for (Named& each : all) {
    if (each.name == name) return &each;
  }
  return nullptr;
}

/// Changes the dataset in a folder, or starts one. Nothing takes effect before `commit`. The only files that it ever
/// removes or replaces are those that the metadata lists as an import's.
class dataset_editor {
 public:
  /// `name` is for a new graph.
  dataset_editor(const std::filesystem::path& folder, const std::vector<std::filesystem::path>& inputs,
                 std::string name);

  const std::filesystem::path& folder() const { return output_.path(); }
  dataset& graph() { return graph_; }

  /// The format that the dataset began as. Empty if no import began it.
  std::string& imported_from() { return extras_.imported_from; }

  /// Forgets all that the dataset has.
  void start_anew();

  /// The index of a node type, which is added with no nodes if it is new.
  std::size_t node_type_named(std::string_view name);

  void require_free_space(std::uint64_t bytes) const { output_.require_free_space(bytes); }

  struct new_file {
    std::filesystem::path path;
    atomic_file& content;
  };

  /// A file called `name`, or a name like it if the dataset has one of that name.
  new_file add_file(const std::filesystem::path& name);

  /// Call it when a file is complete.
  void finish(const new_file& file);

  /// Removes a file that the dataset has no more use for, if an import wrote it.
  void discard(const std::filesystem::path& file);

  /// The same for the files of something that is imported again. Throws unless an import wrote them.
  void discard_all(const std::vector<std::filesystem::path>& files, std::string_view what);

  /// Removes the feature of this name from a list, if it is there.
  void remove_feature(std::vector<dataset::feature>& features, std::string_view name);

  dataset commit();

 private:
  void read_existing();

  output_folder output_;
  std::string new_name_;
  dataset graph_;
  metadata_extras extras_;
  std::set<std::filesystem::path> discarded_;
  std::size_t open_files_ = 0;
};

/// Where the class names of a label are, beside its array.
std::filesystem::path class_names_beside(std::filesystem::path array);

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/dataset_editor.ipp>
#endif
