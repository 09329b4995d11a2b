#pragma once

#include <limits>
#include <utility>

#include <sys/mman.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/shards/held_shard.hpp>
#include <gangway/elastic/detail/shards/record_patch.hpp>

namespace gangway::detail {

/// Gives `advice` for the whole pages of that size within the buffer's capacity. The kernel may refuse it.
inline void advise_pages(const shard_image& buffer, std::uintptr_t page, int advice) {
  const auto start = reinterpret_cast<std::uintptr_t>(buffer.data());
  const std::uintptr_t first = (start + page - 1) / page * page, end = (start + buffer.capacity()) / page * page;
  if (first < end) ::madvise(reinterpret_cast<void*>(first), end - first, advice);
}

GANGWAY_INLINE void resize_to_overwrite(shard_image& buffer, std::size_t size) {
  constexpr std::size_t large_page = 64 << 10, huge_page = 2 << 20;
  constexpr int populate_write = 23;  // MADV_POPULATE_WRITE, since Linux 5.14.
  if (size > buffer.capacity() && size >= 4 * large_page) {
    buffer = shard_image{};
    buffer.reserve(size);
    advise_pages(buffer, huge_page, MADV_HUGEPAGE);
    advise_pages(buffer, large_page, populate_write);
  }
  buffer.resize(size);
}

GANGWAY_INLINE void held_shard::set_role(shard_role next) {
  if (next == role_) return;
  if (role_ == shard_role::none) image_ = std::exchange(change_, {});
  if (is_live_object() && next == shard_role::copy) save_unchanged(image_);
  if (role_ == shard_role::owner) values_->drop(number_);
  if (next == shard_role::owner) values_->load(number_, image_);
  held_shard fresh{*values_, number_};
  fresh.role_ = next;
  if (next != shard_role::none && !fresh.is_live_object()) fresh.image_ = std::move(image_);
  *this = std::move(fresh);
}

GANGWAY_INLINE void held_shard::save_unchanged(shard_image& into) const {
  const std::uint64_t hash = values_->save(number_, into);
  if (hash == hash_.value_or(hash)) return;
  fail(errc::invalid_argument,
       "shard {} has changed through a reference from before the last commit; call modify({}) again after each commit",
       number_, number_);
}

GANGWAY_INLINE void held_shard::begin_change() {
  save_unchanged(change_);
  hash_.reset();
  is_changed_ = true;
}

GANGWAY_INLINE void held_shard::begin_record_change() {
  if (std::exchange(is_changed_, true)) return;
  committed_bytes_ = image_.size();
  is_in_undo_.resize(committed_bytes_ / values_->record_bytes);
  change_.clear();
}

GANGWAY_INLINE std::byte* held_shard::modify_record(std::uint32_t position) {
  begin_record_change();
  const auto record = std::span{image_}.subspan(position * values_->record_bytes, values_->record_bytes);
  if (position < is_in_undo_.size() && !is_in_undo_[position]) {
    record_patch::append(change_, position, record);
    is_in_undo_[position] = true;
  }
  return record.data();
}

GANGWAY_INLINE std::byte* held_shard::append_record() {
  begin_record_change();
  const std::size_t end = image_.size();
  if (end / values_->record_bytes >= std::numeric_limits<std::uint32_t>::max())
    fail(errc::out_of_range, "shard {} is full at {} rows; use more shards", number_, end / values_->record_bytes);
  image_.resize(end + values_->record_bytes);
  return &image_[end];
}

GANGWAY_INLINE std::span<const std::byte> held_shard::outgoing_change(shard_image& scratch) {
  const std::size_t size = values_->record_bytes;
  if (is_object()) {
    hash_ = values_->save(number_, scratch);
    return scratch;
  }
  record_patch{change_, size}.gather_from(image_, scratch);
  for (std::size_t at = committed_bytes_; at < image_.size(); at += size)
    record_patch::append(scratch, static_cast<std::uint32_t>(at / size), records().subspan(at, size));
  return scratch;
}

GANGWAY_INLINE void held_shard::adopt() {
  if (!is_changed_) change_ = shard_image{};
  if (is_changed_ && role_ == shard_role::copy)
    is_object() ? image_.swap(change_) : record_patch{change_, values_->record_bytes}.apply_to(image_);
  forget_change();
}

GANGWAY_INLINE void held_shard::roll_back() {
  if (is_changed_ && is_live_object()) {
    hash_.reset();
    values_->load(number_, change_);
  } else if (is_changed_ && role_ == shard_role::owner) {
    values_->truncate(number_, image_, committed_bytes_ / values_->record_bytes);
    image_.resize(committed_bytes_);
    record_patch{change_, values_->record_bytes}.apply_to(image_);
  }
  forget_change();
  change_ = shard_image{};
}

GANGWAY_INLINE void held_shard::forget_change() {
  if (!std::exchange(is_changed_, false) || is_in_undo_.empty()) return;
  record_patch{change_, values_->record_bytes}.for_each(
      {}, [&](std::uint32_t position, const std::byte* /*record*/) { is_in_undo_[position] = false; });
}

GANGWAY_INLINE std::span<const std::byte> held_shard::image(shard_image& scratch) const {
  if (!is_live_object()) return image_;
  save_unchanged(scratch);
  return scratch;
}

GANGWAY_INLINE void held_shard::read_committed(shard_image& into) const {
  if (is_live_object() && !is_changed_) return save_unchanged(into);
  into = is_live_object() ? change_ : image_;
  if (!is_changed_ || is_object() || role_ != shard_role::owner) return;
  into.resize(committed_bytes_);
  record_patch{change_, values_->record_bytes}.apply_to(into);
}

GANGWAY_INLINE void held_shard::read_changed(shard_image& into) const {
  if (is_live_object()) return static_cast<void>(values_->save(number_, into));
  into = is_changed_ && is_object() ? change_ : image_;
  if (is_changed_ && !is_object() && role_ == shard_role::copy)
    record_patch{change_, values_->record_bytes}.apply_to(into);
}

GANGWAY_INLINE held_shard::undo_patch held_shard::make_undo() const {
  if (role_ == shard_role::owner) return {committed_bytes_, change_};
  undo_patch undo{image_.size()};
  record_patch{change_, values_->record_bytes}.gather_from(image_, undo.patch);
  return undo;
}

GANGWAY_INLINE void held_shard::apply_undo(const undo_patch& undo, shard_image& to) const {
  to.resize(undo.image_bytes);
  record_patch{undo.patch, values_->record_bytes}.apply_to(to);
}

}  // namespace gangway::detail
