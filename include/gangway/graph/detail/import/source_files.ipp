#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/formats/npy_array.hpp>
#include <gangway/graph/detail/formats/text/declared_sizes.hpp>
#include <gangway/graph/detail/import/source_files.hpp>
#include <gangway/graph/detail/io/input_stream.hpp>
#include <gangway/graph/detail/io/temp_file.hpp>

namespace gangway::detail {

inline std::filesystem::path without_packing_suffix(const std::filesystem::path& file) {
  static constexpr std::array<std::string_view, 7> suffixes{".gz", ".bz2", ".xz", ".zst", ".zip", ".tar", ".tgz"};
  const bool packed = std::ranges::count(suffixes, lower_case(file.extension().native())) > 0;
  return packed ? without_packing_suffix(file.stem()) : file.filename();
}

GANGWAY_INLINE source_files::source_files(std::span<const std::filesystem::path> given, std::filesystem::path scratch)
    : scratch_{std::move(scratch)} {
  if (given.empty()) fail(errc::invalid_argument, "an import needs at least one file");
  for (const auto& path : given) {
    std::error_code ignored;
    if (path == "-") open_stream(path);  // If it is closed, a file of ours would soon get its number.
    if (path != "-" && is_directory(path, ignored)) {
      add_folder(path);
    } else {
      paths_.push_back(path);
    }
  }
  const auto& first = given.front();
  name_ = input_name(first) + (given.size() > 1 ? fmt::format(" with the {} after it", given.size() - 1) : "");
  const auto stem = without_packing_suffix(first.has_filename() ? first : first.parent_path()).stem().string();
  graph_name_ = is_stream(first) || stem.starts_with('.') ? "graph" : stem;
}

GANGWAY_INLINE void source_files::add_folder(const std::filesystem::path& folder) {
  const auto before = std::ssize(paths_);
  std::error_code problem;
  std::error_code absent;
  const auto follow_links = std::filesystem::directory_options::follow_directory_symlink;
  for (std::filesystem::recursive_directory_iterator entry{folder, follow_links, problem}, end; entry != end;
       entry.increment(problem)) {
    const auto& path = entry->path();
    if (path.filename() == "_temporary" || path.filename() == "_delta_log") {
      fail(errc::bad_input, "{} exists, so the parts beside it may be unfinished or outdated. Name the files to import",
           path.string());
    }
    if (is_hidden_file(path.filename()) || equivalent(path, scratch_, absent)) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory(absent)) {
      paths_.push_back(path);
    }
  }
  if (problem) fail(errc::bad_input, "cannot read {}: {}", folder.string(), describe_error(problem));
  if (std::ssize(paths_) == before) fail(errc::bad_input, "the folder {} holds no files", folder.string());
  std::sort(paths_.begin() + before, paths_.end(),
            [](const auto& left, const auto& right) { return ::strverscmp(left.c_str(), right.c_str()) < 0; });
}

GANGWAY_INLINE void source_files::for_each(const file_visitor& visit) const {
  for (const auto& path : paths_) for_each_unpacked(open_to_import(path, scratch_), scratch_, visit);
}

GANGWAY_INLINE input_file open_to_import(const std::filesystem::path& file, const std::filesystem::path& scratch) {
  if (!is_stream(file)) return input_file{file};
  const std::string name = input_name(file);
  temp_file copy{scratch};
  for_each_block(open_stream(file), name, [&](std::string_view block) { copy.append(block); });
  return copy.open(name);
}

GANGWAY_INLINE import_options::file_format format_of(const input_file& file, const import_options& options) {
  using enum import_options::file_format;
  if (options.format) return *options.format;
  std::array<char, 5> buffer;
  const auto head = file.read(0, buffer);
  const auto extension = lower_case(without_packing_suffix(file.name()).extension().native());
  if (is_npy(file) || extension == ".npy") return npy;
  // Thrift's first byte tells the magic from a column or an ID called PAR1.
  if (head == "PAR1\x15" || extension == ".parquet") return parquet;
  if (is_matrix_market(file) || extension == ".mtx") return matrix_market;
  return extension == ".graph" || extension == ".mgraph" || extension == ".metis" ? metis : edge_list;
}

}  // namespace gangway::detail
