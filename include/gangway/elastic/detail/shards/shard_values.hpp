#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <gangway/elastic/shard_options.hpp>

namespace gangway {
class process_group;
}  // namespace gangway

namespace gangway::detail {

/// A shard as bytes, which is how it is copied, moved and stored.
using shard_image = std::vector<std::byte>;

/// The shards of one `sharded_state` or `sharded_table`, with their type erased. A shard is of one of two kinds:
/// - an object, which its owner keeps as a value, and which changes as a whole;
/// - an array of records of one size, which its owner too keeps as an image, and which changes record by record.
class shard_values {
 public:
  shard_values(shard_options chosen, std::size_t bytes_per_record) : options{chosen}, record_bytes{bytes_per_record} {}
  virtual ~shard_values() = default;

  const shard_options options;
  const std::size_t record_bytes;  ///< 0 for objects.

  // Set by each sync.
  process_group* group = nullptr;
  std::vector<int> owners;  ///< By shard.
  std::vector<int> owned;

  /// Describes the type, and whatever else decides what an image means.
  virtual std::string signature() const = 0;

  /// Makes the image with which a new job starts.
  virtual void create(int shard, shard_image& image) const = 0;

  /// This member has become the owner, or an object rolls back.
  virtual void load(int shard, std::span<const std::byte> image) = 0;

  /// This member is no longer the owner.
  virtual void drop(int shard) = 0;

  /// Objects only. Returns the hash. It may run beside the program's own reading of the object.
  virtual std::uint64_t save(int /*shard*/, shard_image& /*image*/) const { return 0; }

  /// Objects only. Rewrites an image that an earlier `checkpoint_options::version` saved.
  virtual void convert(shard_image& /*image*/, std::uint32_t /*from_version*/) const {}

  /// Records only. A rollback is about to cut the image down to `records`.
  virtual void truncate(int /*shard*/, std::span<const std::byte> /*image*/, std::size_t /*records*/) {}

  std::uint32_t version = 0;  ///< That of the state to which the shards are attached.
};

}  // namespace gangway::detail
