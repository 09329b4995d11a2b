#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/elastic/detail/shards/shard_values.hpp>

namespace gangway::detail {

enum class shard_role : std::uint8_t { none, copy, owner };

/// Resizes a buffer whose contents are about to be overwritten, and spares a large one most of its page faults.
void resize_to_overwrite(shard_image& buffer, std::size_t size);

/// One shard on one member: its last commit, and what has changed since. An owner changes the shard in place and keeps
/// what is needed to undo that. A copy stays as committed, and keeps the owner's change beside it until it counts.
///
/// The change of an object is its new image. That of records is a patch: for each, a 32-bit position and the record.
class held_shard {
 public:
  held_shard(shard_values& values, int number) : values_{&values}, number_{number} {}

  shard_role role() const { return role_; }
  bool is_changed() const { return is_changed_; }
  shard_values& values() const { return *values_; }
  int number() const { return number_; }

  /// There must be no change. A member that held nothing takes what is in `incoming`.
  void set_role(shard_role next);

  // As the owner.

  /// Call it before changing an object.
  void begin_change();

  std::span<const std::byte> records() const { return image_; }

  /// The pointers are valid until the next `append_record`.
  std::byte* modify_record(std::uint32_t position);
  std::byte* append_record();

  /// The result may be in `scratch`.
  std::span<const std::byte> outgoing_change(shard_image& scratch);

  // As a copy, or to become one.

  shard_image& incoming() { return change_; }
  void on_change_received() { is_changed_ = true; }

  // As either.

  void adopt();
  void roll_back();

  /// The image of a shard with no change. The result may be in `scratch`.
  std::span<const std::byte> image(shard_image& scratch) const;

  void read_committed(shard_image& into) const;
  void read_changed(shard_image& into) const;

  /// What leads back from changed records to the committed ones.
  struct undo_patch {
    std::size_t image_bytes = 0;
    shard_image patch;
  };
  undo_patch make_undo() const;
  void apply_undo(const undo_patch& undo, shard_image& to) const;

 private:
  bool is_object() const { return values_->record_bytes == 0; }
  bool is_live_object() const { return is_object() && role_ == shard_role::owner; }

  /// Throws if the program has changed the object without saying so.
  void save_unchanged(shard_image& into) const;

  void begin_record_change();
  void forget_change();

  shard_values* values_;
  int number_;
  shard_role role_ = shard_role::none;
  bool is_changed_ = false;
  shard_image image_;   ///< Empty for the owner of an object.
  shard_image change_;  ///< The owner's undoes, and a copy's redoes. Its memory is kept while each commit needs it.
  std::size_t committed_bytes_ = 0;    ///< Of an owner's changed records.
  std::vector<bool> is_in_undo_;       ///< By position.
  std::optional<std::uint64_t> hash_;  ///< Of the object as this owner last sent it.
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/elastic/detail/shards/held_shard.ipp>
#endif
