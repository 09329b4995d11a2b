#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <numeric>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/formats/feature_names.hpp>
#include <gangway/graph/detail/import/column_choice.hpp>
#include <gangway/graph/detail/import/imported_rows.hpp>
#include <gangway/graph/detail/import/renumbering.hpp>
#include <gangway/graph/limits.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::size_t feature_values::row_bytes() const {
  return std::accumulate(row_shape.begin(), row_shape.end(), size_of(type), std::multiplies<std::size_t>{});
}

GANGWAY_INLINE imported_rows::imported_rows(std::filesystem::path scratch, std::size_t id_columns,
                                            const import_options& options, std::string_view weight_name)
    : scratch_{std::move(scratch)}, options_{options}, wanted_{options.features} {
  while (ids.size() < id_columns) ids.emplace_back(scratch_);
  if (options.weight_column.empty()) return;
  want({.name = std::string{weight_name}, .columns = options.weight_column, .type = element_type::int32});
}

GANGWAY_INLINE feature_values& imported_rows::add_feature(std::string_view name, element_type type,
                                                          std::vector<std::int64_t> row_shape) {
  features.push_back({std::string{name}, type, std::move(row_shape), id_column{scratch_}});
  return features.back();
}

GANGWAY_INLINE std::optional<number> imported_rows::fill_for(const std::string& name, element_type type) const {
  if (!options_.fill) return std::nullopt;
  const number fill = load_number(reinterpret_cast<const char*>(&*options_.fill), element_type::float64);
  std::array<char, 8> bytes;
  if (store_number(fill, type, bytes.data()) && (!is_weight_feature(name) || fill.value >= 0)) return fill;
  fail(errc::invalid_argument, "--fill {} does not fit {}, which is {}. Import that one by itself", *options_.fill,
       is_weight_feature(name) ? "a weight" : name, name_of(type));
}

inline std::string flag_of(const feature_import& wanted) {
  using enum feature_import::role;
  if (is_weight_feature(wanted.name)) return "--weight";
  return fmt::format("--{} {}", wanted.is == label ? "label" : wanted.is == mask ? "mask" : "feature", wanted.name);
}

inline std::optional<element_type> type_for(const feature_import& feature, const table& source,
                                            std::span<const std::size_t> columns) {
  if (feature.type) return feature.type;
  if (feature.is == feature_import::role::mask) return element_type::boolean;
  if (feature.is == feature_import::role::feature) return source.common_type(columns).value_or(element_type::float32);
  if (columns.size() == 1 && holds_strings(source, columns.front())) return std::nullopt;
  return element_type::int64;
}

GANGWAY_INLINE table_field imported_rows::field_for(const table& source, std::size_t feature, bool has_ids) {
  const feature_import& wanted = wanted_[feature];
  const std::string flag = flag_of(wanted);
  const bool is_weight = is_weight_feature(wanted.name);
  const auto named = wanted.columns.empty() ? column_named(source, wanted.name) : std::nullopt;
  const bool whole_rows = wanted.columns.empty() && !named && !has_ids;
  table_field field{.meaning = is_weight ? "weight" : "value of " + wanted.name};
  field.columns = named ? std::vector{*named}
                        : find_columns(source,
                                       whole_rows               ? "1-"
                                       : wanted.columns.empty() ? wanted.name
                                                                : wanted.columns,
                                       flag);
  const bool is_first_table = feature == features.size();
  // Later parts follow the first in whether they hold class names.
  const bool had_integers = !is_first_table && !features[feature].values.strings;
  field.type = !is_first_table && !had_integers ? std::nullopt : type_for(wanted, source, field.columns);
  if (had_integers && !field.type) field.type = element_type::int64;
  field.only_names = !options_.exact_labels;
  field.could_be_filled = true;
  const element_type type = field.type.value_or(element_type::int64);
  field.fill = fill_for(wanted.name, type);
  if (!field.type) field.remedy = ". If it is a class, give --exact-labels";
  if (is_weight) field.remedy = ". Weights are whole numbers; keep others with --feature";
  if (!is_weight && field.type) field.remedy = fmt::format(". {}=COLUMNS:TYPE chooses another type", flag);

  const auto values = static_cast<std::int64_t>(source.values_in(field.columns));
  auto shape = whole_rows && source.rows() ? source.row_shape() : std::vector{values};
  if (values == 1 && (!whole_rows || !source.rows() || wanted.is != feature_import::role::feature)) shape.clear();
  if (wanted.name == edge_weight_feature && values != 1) fail(errc::invalid_argument, "an edge has only one --weight");
  if (is_first_table) add_feature(wanted.name, type, shape).values.strings = !field.type;
  if (features[feature].type != type || features[feature].row_shape != shape) {
    fail(errc::bad_input, "{} has {} values of {} in a row for {}, unlike the files before it", source.file().name(),
         values, name_of(type), flag);
  }
  return field;
}

GANGWAY_INLINE void imported_rows::append_ids(const table& source, const id_source& from, const std::string& bytes,
                                              std::uint64_t first_row, id_column& to) {
  auto values = integers_in(bytes);
  if (from.first != 0) {
    shifted_.assign(values.begin(), values.end());
    for (std::int64_t& id : shifted_) id = std::max<std::int64_t>(id, 0) - from.first;
  }
  to.append(from.first != 0 ? shifted_ : values);
  if (from.valid.holds(to.least) && from.valid.holds(to.largest)) return;
  const column given{from.valid.meaning, from.valid.limit + from.first, from.first};
  const auto wrong = std::ranges::find_if(values, [&](std::int64_t id) { return !given.holds(id); });
  given.reject(source.location_of(first_row + (wrong - values.begin())), fmt::to_string(*wrong));
}

inline void check_weights(const table& source, std::string_view bytes, std::size_t rows, std::uint64_t first_row) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(std::int32_t)) {
    std::int32_t weight = 0;
    std::memcpy(&weight, &bytes[at], sizeof weight);
    if (weight >= 0) continue;
    column{"weight", max_metis_weight + 1}.reject(source.location_of(first_row + at / (bytes.size() / rows)),
                                                  fmt::to_string(weight));
  }
}

GANGWAY_INLINE std::uint64_t imported_rows::append(table& source, std::span<const id_source> id_sources,
                                                   const rows_visitor& inspect) {
  std::vector<table_field> fields;
  for (const id_source& each : id_sources) {
    if (source.columns()[each.index].values != 1) {
      fail(errc::bad_input, "{}: the column of the {}s holds lists", source.file().name(), each.valid.meaning);
    }
    fields.push_back({.meaning = each.valid.meaning,
                      .columns = {each.index},
                      .type = each.strings ? std::nullopt : std::optional{element_type::int64},
                      .remedy = each.valid.least < 0 ? ". If the IDs are strings, give --string-ids" : "",
                      .only_names = each.only_names});
  }
  for (std::size_t at = 0; at < wanted_.size(); ++at) fields.push_back(field_for(source, at, !id_sources.empty()));
  const std::uint64_t before = count;
  source.read(fields, [&](std::size_t rows, std::span<const std::string> bytes) {
    for (std::size_t at = 0; at < bytes.size(); ++at) {
      const bool is_id = at < id_sources.size();
      id_column& to = is_id ? ids[at] : features[at - id_sources.size()].values;
      if (is_id && fields[at].type) {
        append_ids(source, id_sources[at], bytes[at], count - before, to);
        continue;
      }
      if (!is_id && is_weight_feature(features[at - id_sources.size()].name)) {
        check_weights(source, bytes[at], rows, count - before);
      }
      to.strings = !fields[at].type;
      to.count += rows;
      to.file.append(bytes[at]);
    }
    if (inspect) inspect(rows, bytes);
    count += rows;
    report_progress(options_.on_progress, {"Reading"});
  });
  return count - before;
}

/// Refuses a class name that another spells in a different case, or with a final period. `seen` has the earlier names.
inline void check_spelling(const std::string& label, std::string_view name, std::map<std::string, std::string>& seen) {
  constexpr std::size_t max_classes = 1 << 14;
  const std::string plain = lower_case(name.substr(0, name.size() - (name.ends_with('.') ? 1 : 0)));
  if (const auto other = seen.find(plain); other != seen.end()) {
    fail(errc::bad_input,
         "the label {} has the classes {} and {}. Spell them alike or, if they differ, give --exact-labels", label,
         excerpt(other->second), excerpt(name));
  }
  if (seen.size() < max_classes && name.size() <= 256) seen.emplace(plain, name);
}

GANGWAY_INLINE void imported_rows::number_classes() {
  for (feature_values& label : features) {
    if (!label.values.strings) continue;
    temp_file& names = label.class_names.emplace(scratch_);
    bool has_empty_cells = false;
    std::map<std::string, std::string> spellings;
    const auto add_class = [&](std::string_view name) {
      has_empty_cells = has_empty_cells || name.empty();
      if (name.empty()) return;
      if (!options_.exact_labels) check_spelling(label.name, name, spellings);
      names.append(std::string{name} + '\n');
    };
    renumber({}, std::array{&label.values}, add_class, scratch_);
    if (!has_empty_cells) continue;
    // The empty string sorts first, and so is class 0.
    id_column filled{scratch_};
    label.values.for_each_batch([&](std::span<std::int64_t> classes) {
      for (std::int64_t& each : classes) each = each == 0 ? static_cast<std::int64_t>(*options_.fill) : each - 1;
      filled.append(classes);
    });
    label.values = std::move(filled);
  }
}

}  // namespace gangway::detail
