#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/graph/detail/lookup_job/lookup_plan.hpp>

namespace gangway::detail {

GANGWAY_INLINE lookup_plan::lookup_plan(const lookup_request& request, std::int64_t known_ids)
    : table_{input_file{request.ids.path, request.ids.name}, {{column{"ID", known_ids}}}},
      items_{pieces_in(bytes(), request.item_bytes)} {
  if (table_.title() && !table_.has_rows()) fail(errc::bad_input, "{} is not an ID", *table_.title());
}

GANGWAY_INLINE void lookup_plan::warn_of_title(const lookup_request& request) const {
  if (table_.title()) request.on_warning(fmt::format("{} is taken for a title", *table_.title()));
}

GANGWAY_INLINE std::vector<std::int64_t> lookup_plan::read(std::size_t item) const {
  std::vector<std::int64_t> ids;
  table_.read<std::int64_t>({item, items_}, [&](auto block) { ids.insert(ids.end(), block.begin(), block.end()); });
  return ids;
}

GANGWAY_INLINE std::string types_as_lines(const id_map& map, std::span<const std::int64_t> ids) {
  std::vector<std::uint32_t> types(ids.size());
  std::vector<std::int64_t> typed_ids(ids.size());
  map.to_typed(ids, types, typed_ids);
  return as_lines(types, typed_ids);
}

}  // namespace gangway::detail
