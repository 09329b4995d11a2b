#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/shards/shard_values.hpp>
#include <gangway/elastic/detail/state/saved_state.hpp>
#include <gangway/elastic/detail/state/type_signature.hpp>
#include <gangway/elastic/state_codec.hpp>

namespace gangway::detail {

/// The shards of a `sharded_state<T>`.
template <class T>
class shard_objects final : public shard_values {
 public:
  shard_objects(shard_options chosen, std::function<T(int)> initial)
      : shard_values{chosen, 0}, initial_{std::move(initial)}, objects_(chosen.shards) {}

  /// Null unless this member owns the shard.
  T* find(int shard) { return shard >= 0 && shard < options.shards && objects_[shard] ? &*objects_[shard] : nullptr; }

  std::string signature() const override { return signature_of<T>(); }

  void create(int shard, shard_image& image) const override { write(initial_ ? initial_(shard) : T{}, image); }

  void load(int shard, std::span<const std::byte> image) override {
    if (!objects_[shard]) objects_[shard].emplace();
    read(*objects_[shard], image, version);
  }

  void drop(int shard) override { objects_[shard].reset(); }

  std::uint64_t save(int shard, shard_image& image) const override { return write(*objects_[shard], image); }

  void convert(shard_image& image, std::uint32_t from_version) const override {
    T object{};
    read(object, image, from_version);
    write(object, image);
  }

 private:
  static std::uint64_t write(const T& object, shard_image& image) {
    state_writer out{image};
    out(object);
    return state_format::stream(out).take_hash();
  }

  static void read(T& object, std::span<const std::byte> image, std::uint32_t saved_version) {
    state_reader in{image, saved_version};
    in(object);
    require_all_read(in);
  }

  std::function<T(int)> initial_;
  std::vector<std::optional<T>> objects_;
};

}  // namespace gangway::detail
