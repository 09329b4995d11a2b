#pragma once

#include <algorithm>
#include <cstring>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/graph/detail/formats/table.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::string table::location_of(std::uint64_t row) const {
  return fmt::format("{}: row {} (from 0)", file_.name(), row);
}

GANGWAY_INLINE std::vector<std::int64_t> table::row_shape() const {
  std::int64_t values = 0;
  for (const table_column& each : columns_) values += static_cast<std::int64_t>(each.values);
  return {values};
}

GANGWAY_INLINE std::size_t table::values_in(std::span<const std::size_t> chosen) const {
  std::size_t values = 0;
  for (const std::size_t index : chosen) values += columns_[index].values;
  return values;
}

GANGWAY_INLINE std::optional<element_type> table::common_type(std::span<const std::size_t> chosen) const {
  std::optional<element_type> common;
  for (const std::size_t index : chosen) {
    const auto type = columns_[index].type;
    if (!type) return std::nullopt;
    const element_type widest = std::max(*type, common.value_or(*type));
    const bool floats = widest >= element_type::float16;
    common = !common || common == type ? *type : floats ? std::max(widest, element_type::float32) : element_type::int64;
  }
  return common;
}

/// Copies `count` values of one type, between places that are `from_stride` and `to_stride` apart.
template <class From, class To>
void copy_strided(const char* from, std::size_t from_stride, char* to, std::size_t to_stride, std::size_t count) {
  for (std::size_t at = 0; at < count; ++at) {
    From value;
    std::memcpy(&value, from + at * from_stride, sizeof value);
    const To converted = value;
    std::memcpy(to + at * to_stride, &converted, sizeof converted);
  }
}

/// Converts values in the same way. Returns the index of the first that does not fit, or `count`.
inline std::size_t convert_strided(const char* from, element_type from_type, std::size_t from_stride, char* to,
                                   element_type to_type, std::size_t to_stride, std::size_t count) {
  if (from_type == to_type && size_of(to_type) == 8) {
    copy_strided<std::int64_t, std::int64_t>(from, from_stride, to, to_stride, count);
  } else if (from_type == to_type && size_of(to_type) == 4) {
    copy_strided<std::int32_t, std::int32_t>(from, from_stride, to, to_stride, count);
  } else if (from_type == element_type::int32 && to_type == element_type::int64) {
    copy_strided<std::int32_t, std::int64_t>(from, from_stride, to, to_stride, count);
  } else {
    for (std::size_t at = 0; at < count; ++at) {
      if (!store_number(load_number(from + at * from_stride, from_type), to_type, to + at * to_stride)) return at;
    }
  }
  return count;
}

GANGWAY_INLINE void table::assemble(const table_field& field, std::uint64_t first, std::size_t count,
                                    const std::function<column_block(std::size_t)>& block_of,
                                    std::string& bytes) const {
  if (!field.type) return assemble_text(field, first, count, block_of(field.columns.front()), bytes);
  const std::size_t size = size_of(*field.type);
  const std::size_t row_bytes = values_in(field.columns) * size;
  bytes.resize(count * row_bytes);
  char* to = bytes.data();
  for (const std::size_t index : field.columns) {
    const table_column& source = columns_[index];
    if (!source.type) {
      fail(errc::bad_input, "{}: column {} holds strings, but the {} needs numbers", file_.name(), excerpt(source.name),
           field.meaning);
    }
    const column_block block = block_of(index);
    if (!block.absent.empty() && !field.fill) {
      fail(errc::bad_input, "{}: the {} is null{}", location_of(first + block.absent.front()), field.meaning,
           field.fill_remedy());
    }
    for (std::size_t value = 0; value < source.values; ++value, to += size) {
      const char* from = &block.bytes[value * size_of(*source.type)];
      const std::size_t done = convert_strided(from, *source.type, block.stride, to, *field.type, row_bytes, count);
      if (done < count) {
        fail(errc::bad_input, "{}: {} {} does not fit {}{}", location_of(first + done), field.meaning,
             text_of(load_number(from + done * block.stride, *source.type)), name_of(*field.type), field.remedy);
      }
      for (const std::size_t row : block.absent) store_number(*field.fill, *field.type, to + row * row_bytes);
    }
  }
}

GANGWAY_INLINE void table::assemble_text(const table_field& field, std::uint64_t first, std::size_t count,
                                         const column_block& block, std::string& bytes) const {
  const auto type = columns_[field.columns.front()].type;
  if (!block.absent.empty() && (!field.fill || type)) {
    fail(errc::bad_input, "{}: the {} is null or empty{}", location_of(first + block.absent.front()), field.meaning,
         field.fill_remedy());
  }
  bytes = type ? "" : block.bytes;
  for (std::size_t row = 0; type && row < count; ++row) {
    const number value = load_number(&block.bytes[row * block.stride], *type);
    if (value.is == number::kind::other) {
      fail(errc::bad_input, "{}: {} {} is not a whole number", location_of(first + row), field.meaning, text_of(value));
    }
    bytes.append(text_of(value)).push_back('\n');
  }
}

GANGWAY_INLINE std::unique_ptr<table> open_parquet_table(input_file file) {
  if (parquet_table_factory == nullptr) fail_without_parquet(file.name() + " is");
  return parquet_table_factory(std::move(file));
}

GANGWAY_INLINE void fail_without_parquet(std::string_view subject) {
  fail(errc::unsupported,
       "{} in Parquet, and this program was built without Arrow. Build Gangway with -DParquet_ROOT=<Arrow's prefix>; "
       "in a program of your own, also include <gangway/graph/parquet.hpp> and link gangway::parquet",
       subject);
}

}  // namespace gangway::detail
