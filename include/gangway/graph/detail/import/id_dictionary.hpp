#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/graph/detail/io/temp_file.hpp>

namespace gangway::detail {

/// What precedes the bytes of each ID in a sorted run. An integer's bytes compare as the integer does.
struct run_entry {
  std::uint32_t length;
  std::uint32_t code;
};

/// The integer that these bytes of a run stand for.
std::int64_t integer_in_run(std::string_view bytes);

/// A hash table of a limited size that gives each distinct ID a code, from 0 in the order in which they first occur.
/// The IDs are all integers or all strings.
class id_dictionary {
 public:
  explicit id_dictionary(std::size_t memory_bytes);

  std::uint32_t size() const { return size_; }

  /// Writes the code of each ID to `codes`, until the table is full. Returns how many IDs it took.
  std::size_t add(std::span<const std::int64_t> ids, std::uint32_t* codes);
  std::size_t add(std::span<const std::string_view> ids, std::uint32_t* codes);

  /// Appends all IDs to `runs` in ascending order, and empties the table.
  void write_run(temp_file& runs);

 private:
  static constexpr std::uint32_t unused = UINT32_MAX;

  struct slot {
    std::uint64_t key = 0;  ///< The integer, or the string's hash.
    std::uint32_t code = unused;
    std::uint32_t text = 0;  ///< Where the string is in `text_`, after its length.
  };

  /// `strings` is null for integers.
  std::size_t add_keys(std::span<const std::int64_t> keys, const std::string_view* strings, std::uint32_t* codes);

  std::size_t home_of(std::uint64_t key) const;
  std::string_view string_of(const slot& entry) const;
  bool make_room();

  std::size_t max_slots_;
  std::size_t max_text_bytes_;
  std::vector<slot> slots_;
  std::uint32_t size_ = 0;
  std::string text_;
  std::vector<std::int64_t> hashes_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/graph/detail/import/id_dictionary.ipp>
#endif
