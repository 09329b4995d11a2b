#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <parquet/column_reader.h>
#include <parquet/schema.h>

#include <gangway/graph/detail/formats/table.hpp>

namespace gangway::detail {

/// Describes a leaf of a Parquet schema. The length of its lists is left for the caller to find.
inline table_column describe_parquet_column(const ::parquet::ColumnDescriptor& leaf) {
  using ::parquet::Type;
  using enum element_type;
  const bool lists = leaf.max_repetition_level() > 0;
  table_column found{.name = lists ? leaf.path()->ToDotVector().front() : leaf.path()->ToDotString()};
  const auto stored = leaf.physical_type();
  const auto& logical = *leaf.logical_type();
  const bool plain = logical.is_none();
  if (logical.is_int()) {
    const auto& integer = static_cast<const ::parquet::IntLogicalType&>(logical);
    found.type = element_type_named(fmt::format("{}int{}", integer.is_signed() ? "" : "u", integer.bit_width()));
  }
  if (plain && stored == Type::BOOLEAN) found.type = boolean;
  if (plain && stored == Type::INT32) found.type = int32;
  if (plain && stored == Type::INT64) found.type = int64;
  if (plain && stored == Type::FLOAT) found.type = float32;
  if (plain && stored == Type::DOUBLE) found.type = float64;
  if (stored == Type::FIXED_LEN_BYTE_ARRAY && logical.ToString() == "Float16") found.type = float16;
  const bool strings = stored == Type::BYTE_ARRAY && (plain || logical.is_string()) && !lists;
  if (leaf.max_repetition_level() > 1) found.type.reset();
  if (!found.type && !strings) {
    found.unreadable = (lists ? "lists of " : "") + (plain ? TypeToString(stored) : logical.ToString());
  }
  return found;
}

/// Decodes one column of one row group, some rows at a time, into the column's own type.
class parquet_column {
 public:
  /// `described` must outlive it.
  parquet_column(std::shared_ptr<::parquet::ColumnReader> reader, const table_column& described)
      : reader_{std::move(reader)}, described_{&described} {}

  std::string bytes;                ///< A null is a zero, or no string.
  std::vector<std::size_t> absent;  ///< The rows that are null, or an empty string.

  struct problem {
    std::size_t row;
    std::string_view what;
  };

  std::optional<problem> decode(std::size_t rows) {
    switch (reader_->type()) {
      case ::parquet::Type::BOOLEAN:
        return decode_as<::parquet::BoolReader>(rows);
      case ::parquet::Type::INT32:
        return decode_as<::parquet::Int32Reader>(rows);
      case ::parquet::Type::INT64:
        return decode_as<::parquet::Int64Reader>(rows);
      case ::parquet::Type::FLOAT:
        return decode_as<::parquet::FloatReader>(rows);
      case ::parquet::Type::DOUBLE:
        return decode_as<::parquet::DoubleReader>(rows);
      case ::parquet::Type::BYTE_ARRAY:
        return decode_as<::parquet::ByteArrayReader>(rows);
      default:
        return decode_as<::parquet::FixedLenByteArrayReader>(rows);
    }
  }

  /// The length of the next list, up to `most` + 1. It consumes values, so the object is of no further use.
  std::size_t measure_list(std::size_t most) && {
    std::size_t length = 0;
    for (; length <= most && reader_->HasNext(); ++length) {
      decode(1);
      if (length > 0 && repeats_.front() == 0) break;
    }
    return length;
  }

  bool is_exhausted() const { return !reader_->HasNext(); }

 private:
  template <class Reader>
  std::optional<problem> decode_as(std::size_t rows) {
    using stored = typename Reader::T;
    const std::size_t per_row = described_->values;
    const std::size_t count = rows * per_row;
    const auto defined = reader_->descr()->max_definition_level();
    const bool lists = reader_->descr()->max_repetition_level() > 0;
    const auto raw = std::make_unique_for_overwrite<stored[]>(count);
    levels_.resize(count);
    repeats_.resize(count);
    bytes.clear();
    absent.clear();
    // A batch ends where a page does, and its strings last only as long as the page.
    for (std::size_t done = 0; done < count;) {
      std::int64_t present = 0;
      const std::size_t taken = static_cast<Reader&>(*reader_).ReadBatch(
          static_cast<std::int64_t>(count - done), levels_.data(), repeats_.data(), raw.get(), &present);
      if (taken == 0) return problem{done / per_row, lists ? uneven : "ends early"};
      for (std::size_t at = 0; lists && at < taken; ++at) {
        if ((repeats_[at] == 0) != ((done + at) % per_row == 0)) return problem{(done + at) / per_row, uneven};
        if (levels_[at] < defined) return problem{(done + at) / per_row, "has a null or an empty list"};
      }
      const bool complete = std::cmp_equal(present, taken);
      if (std::is_arithmetic_v<stored> && complete && size_of(*described_->type) == sizeof(stored)) {
        bytes.append(reinterpret_cast<const char*>(raw.get()), taken * sizeof(stored));
      } else {
        for (std::size_t at = 0, next = 0; at < taken; ++at) {
          const stored* const value = complete || levels_[at] == defined ? &raw[next++] : nullptr;
          if (!append(value, done + at)) return problem{done + at, "has a string with a line end, or over 4096 bytes"};
        }
      }
      done += taken;
    }
    return std::nullopt;
  }

  template <class Stored>
  bool append(const Stored* value, std::size_t row) {
    if constexpr (std::is_same_v<Stored, ::parquet::ByteArray>) {
      const auto text = value != nullptr ? std::string_view{reinterpret_cast<const char*>(value->ptr), value->len} : "";
      if (text.empty()) absent.push_back(row);
      bytes.append(text).push_back('\n');
      return text.size() <= max_string_bytes && text.find('\n') == text.npos && text.find('\r') == text.npos;
    } else if (value == nullptr) {
      absent.push_back(row);
      bytes.append(size_of(*described_->type), '\0');
    } else if constexpr (std::is_arithmetic_v<Stored>) {
      bytes.append(reinterpret_cast<const char*>(value), size_of(*described_->type));
    } else {
      bytes.append(reinterpret_cast<const char*>(value->ptr), size_of(*described_->type));
    }
    return true;
  }

  static constexpr std::string_view uneven = "has lists of different lengths";

  std::shared_ptr<::parquet::ColumnReader> reader_;
  const table_column* described_;
  std::vector<std::int16_t> levels_;
  std::vector<std::int16_t> repeats_;
};

}  // namespace gangway::detail
