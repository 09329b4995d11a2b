#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/sharded_base.hpp>
#include <gangway/group/ragged.hpp>

namespace gangway::detail {

class table_rows;

struct row_type {
  std::size_t bytes = 0;
  std::size_t alignment = 0;
  std::string signature;
  std::function<void(std::int64_t key, std::byte* row)> make;
};

/// The part of `sharded_table<Row>` that does not depend on Row: it routes batches of keys to their owners.
class table_base : public sharded_base {
 public:
  /// The shard that has a key. Throws `errc::out_of_range` if the table has ranges, and none holds the key.
  int shard_of(std::int64_t key) const;

 protected:
  using key_span = std::span<const std::int64_t>;

  /// `changes` has one unaligned change for each row.
  using row_updater = std::function<void(std::span<std::byte* const> rows, const std::byte* changes)>;

  table_base(const table_options& options, row_type type);
  ~table_base() = default;

  void read_rows(key_span keys, std::span<std::byte> into);
  void update_rows(key_span keys, std::span<const std::byte> changes, std::size_t change_bytes,
                   const row_updater& apply);
  void visit_rows(const std::function<void(std::int64_t key, const std::byte* row)>& visit) const;

 private:
  table_rows& rows() const;
  process_group& group() const;

  /// Sends each key to its owner, and finds the shards of those that arrive.
  void route(key_span keys);

  // Reused from batch to batch.
  std::vector<std::uint32_t> shards_;
  std::vector<std::size_t> places_;  ///< Where each key is, once they are sorted by owner.
  std::vector<std::size_t> counts_;  ///< By rank.
  std::vector<std::int64_t> outgoing_keys_;
  ragged<std::int64_t> incoming_keys_;
  std::vector<std::byte> outgoing_;
  ragged<std::byte> incoming_;
  std::vector<std::uint32_t> positions_;
  std::vector<std::byte*> changing_;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/shards/table_base.ipp>
#endif
