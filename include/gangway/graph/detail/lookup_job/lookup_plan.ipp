#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/graph/detail/lookup_job/lookup_plan.hpp>

namespace gangway::detail {

GANGWAY_INLINE lookup_plan::lookup_plan(const std::filesystem::path& ids, const lookup_file_options& options,
                                        std::int64_t id_count)
    : table_{input_file{ids, input_name(options.ids)}, {{column{"ID", id_count}}}},
      items_{count_splits(bytes(), options.item_bytes)} {
  if (table_.title() && !table_.has_rows()) fail(errc::bad_input, "{} is not an ID", *table_.title());
}

GANGWAY_INLINE void lookup_plan::warn_of_title(const lookup_file_options& options) const {
  if (table_.title() && options.on_warning)
    options.on_warning(fmt::format("{} is skipped as a title", *table_.title()));
}

GANGWAY_INLINE std::vector<std::int64_t> lookup_plan::read(std::size_t item) const {
  std::vector<std::int64_t> ids;
  table_.read<std::int64_t>({item, items_}, [&](auto block) { ids.insert(ids.end(), block.begin(), block.end()); });
  return ids;
}

}  // namespace gangway::detail
