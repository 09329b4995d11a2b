#pragma once

#include <algorithm>

#include <fmt/ranges.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/lookup_job/id_translator.hpp>

namespace gangway::detail {

inline std::vector<std::vector<id_range>> global_ranges_of(const std::vector<dataset::node_type>& types) {
  std::vector<std::vector<id_range>> ranges;
  std::int64_t first = 0;
  for (const auto& type : types) {
    ranges.push_back({{first, first + type.count}});
    first += type.count;
  }
  return ranges;
}

GANGWAY_INLINE id_translator::id_translator(std::vector<dataset::node_type> types, const lookup_file_options& options)
    : types_{std::move(types)},
      global_ids_{global_ranges_of(types_)},
      header_{options.header},
      originals_(types_.size()) {
  if (options.numbering == id_numbering::original) {
    listed_type_ = type_named(options.type);
  } else if (!options.type.empty()) {
    fail(errc::invalid_argument, "the type {} applies only to original IDs; add --original-ids", excerpt(options.type));
  }
  for (std::size_t type = 0; type < types_.size(); ++type) {
    if (type == listed_type_ || options.field == lookup_field::original) originals_[type].emplace(types_[type]);
  }
}

GANGWAY_INLINE std::size_t id_translator::type_named(const std::string& name) const {
  if (name.empty() && types_.size() == 1) return 0;
  const auto found = std::ranges::find(types_, name, &dataset::node_type::name);
  if (found != types_.end()) return found - types_.begin();
  std::vector<std::string_view> names;
  names.reserve(types_.size());
  for (const auto& type : types_) names.emplace_back(type.name);
  fail(errc::invalid_argument, "{}; give --type one of {}",
       name.empty() ? "each type has original IDs of its own" : "the graph has no type " + excerpt(name),
       fmt::format("{}", fmt::join(names, ", ")));
}

GANGWAY_INLINE list_format id_translator::format() const {
  if (!listed_type_) return {.values = {"ID", global_ids_.size()}, .header = header_};
  return {.values = {"ID", INT64_MAX, INT64_MIN}, .header = header_, .text = types_[*listed_type_].string_ids};
}

GANGWAY_INLINE std::vector<std::int64_t> id_translator::read(const list_file& list, even_split part) const {
  std::vector<std::int64_t> ids;
  if (!listed_type_) {
    list.read(part, [&](auto block) { ids.insert(ids.end(), block.begin(), block.end()); });
    return ids;
  }
  ids = read_originals(list, part);
  if (std::ranges::find(ids, original_ids::unknown) != ids.end()) reject_unknown(list);
  std::int64_t first = 0;
  for (std::size_t type = 0; type < *listed_type_; ++type) first += types_[type].count;
  for (std::int64_t& id : ids) id += first;
  return ids;
}

GANGWAY_INLINE std::vector<std::int64_t> id_translator::read_originals(const list_file& list, even_split part) const {
  const original_ids& known = *originals_[*listed_type_];
  std::vector<std::int64_t> typed;
  const auto append = [&](auto originals) {
    typed.resize(typed.size() + originals.size());
    known.to_typed(originals, std::span{typed}.last(originals.size()));
  };
  if (types_[*listed_type_].string_ids) {
    list.read_text(part, [&](std::string_view id) { append(std::span<const std::string_view>{&id, 1}); });
  } else {
    list.read(part, append);
  }
  return typed;
}

GANGWAY_INLINE void id_translator::reject_unknown(const list_file& list) const {
  // A split does not know the number of its first row, so this counts from the start of the file.
  const std::uint64_t splits = count_splits(list.bytes(), 1 << 20);
  std::int64_t row = 0;
  for (std::uint64_t split = 0; split < splits; ++split) {
    const auto typed = read_originals(list, {split, splits});
    const auto unknown = std::ranges::find(typed, original_ids::unknown);
    row += unknown - typed.begin();
    if (unknown != typed.end()) break;
  }
  fail(errc::out_of_range, "{}: this is not among the {} original IDs of the type {}", list.location_of_row(row),
       types_[*listed_type_].count, excerpt(types_[*listed_type_].name));
}

GANGWAY_INLINE std::string id_translator::original_lines(std::span<const std::int64_t> global) const {
  std::vector<std::uint32_t> types(global.size());
  std::vector<std::int64_t> typed(global.size());
  global_ids_.to_typed(global, types, typed);
  std::string text;
  for (std::size_t row = 0; row < global.size(); ++row) {
    if (types_.size() > 1) (text += std::to_string(types[row])) += ' ';
    originals_[types[row]]->append_original(typed[row], text);
    text += '\n';
  }
  return text;
}

}  // namespace gangway::detail
