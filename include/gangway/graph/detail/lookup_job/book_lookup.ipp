#pragma once

#include <optional>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/graph/detail/io/buffered_stream.hpp>
#include <gangway/graph/detail/io/input_stream.hpp>
#include <gangway/graph/detail/io/protected_files.hpp>
#include <gangway/graph/detail/job/input_watch.hpp>
#include <gangway/graph/detail/lookup_job/answer_lines.hpp>
#include <gangway/graph/detail/lookup_job/book_lookup.hpp>
#include <gangway/graph/detail/lookup_job/lookup_plan.hpp>
#include <gangway/graph/detail/lookup_job/shuffle_table.hpp>

namespace gangway::detail {

inline std::string lines_from_book(const partition_map& book, lookup_field field, std::vector<std::int64_t> shuffled) {
  if (field == lookup_field::type) return typed_ids_as_lines(book.ids(), shuffled);
  if (field == lookup_field::shuffled) return columns_as_lines(shuffled);
  if (field == lookup_field::local) {
    std::vector<std::int64_t> local_ids(shuffled.size());
    book.local_ids(shuffled, local_ids);
    return columns_as_lines(local_ids);
  }
  std::vector<std::uint32_t> partitions(shuffled.size());
  book.partitions_of(shuffled, partitions);
  return columns_as_lines(partitions);
}

/// The config, and the files of the partitions beside it.
inline std::vector<std::filesystem::path> files_of_book(const partition_map& book,
                                                        const std::filesystem::path& config) {
  if (config.empty() || is_stream(config)) return {};
  std::vector<std::filesystem::path> files{config};
  for (std::uint32_t partition = 0; partition < book.partitions(); ++partition) {
    std::error_code absent;
    for (const auto& entry : std::filesystem::recursive_directory_iterator{
             config.parent_path() / fmt::format("part{}", partition), absent}) {
      if (entry.is_regular_file(absent)) files.push_back(entry.path());
    }
  }
  return files;
}

GANGWAY_INLINE void look_up_in_book(const partition_map& book, const std::filesystem::path& config, bool edges,
                                    const lookup_file_options& options) {
  if (options.field == lookup_field::shuffled && !options.numbering) {
    fail(errc::invalid_argument,
         "the IDs of a partition book are already shuffled; to translate others, give --original-ids or --global-ids");
  }
  if (edges && (options.numbering == id_numbering::global || options.field == lookup_field::global)) {
    fail(errc::invalid_argument, "edges have no global IDs; use their original IDs, which count the rows of one type");
  }
  const bool translates = needs_stored_ids(options);
  const auto types =
      translates ? types_of_book(config, book, edges) : std::vector<dataset::node_type>{{.count = book.size()}};
  auto inputs =
      translates || options.output != "-" ? files_of_book(book, config) : std::vector<std::filesystem::path>{};
  for (const auto& type : types) {
    if (!type.original_ids.empty()) inputs.push_back(type.original_ids);
  }
  inputs.push_back(options.ids);
  protected_files{inputs}.refuse_to_write(options.output);
  input_watch watch;
  for (const auto& file : inputs) watch.add(file);

  std::optional<buffered_stream> buffered;
  if (is_stream(options.ids)) buffered.emplace(options.ids);
  const lookup_plan plan{buffered ? buffered->path() : options.ids.string(), options, types};
  std::optional<shuffle_table> stored;
  if (translates) stored.emplace(config, book, edges, plan.translator().global_ids());
  const auto answer = [&](std::vector<std::int64_t> ids) {
    if (options.field != lookup_field::global && options.field != lookup_field::original) {
      if (options.numbering) stored->to_shuffled(ids);
      return lines_from_book(book, options.field, std::move(ids));
    }
    if (!options.numbering) stored->to_global(ids);
    return options.field == lookup_field::global ? columns_as_lines(ids) : plan.translator().original_lines(ids);
  };
  atomic_file output{options.output};
  for (std::size_t item = 0; item < plan.items(); ++item) {
    output.write(answer(plan.read(item)));
    report_progress(options.on_progress, {id_lookup_stage, item + 1, plan.items()});
  }
  watch.check();
  output.commit();
}

}  // namespace gangway::detail
