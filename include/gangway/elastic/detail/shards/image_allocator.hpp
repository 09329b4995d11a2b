#pragma once

#include <cstddef>
#include <future>
#include <utility>

#include <gangway/core/detail/os/background_thread.hpp>
#include <gangway/elastic/detail/shards/held_shard.hpp>

namespace gangway::detail {

/// Makes room for shards that arrive one after another. The kernel takes as long to clear new pages as a shard takes to
/// arrive, so another thread does that for the next one, in the hope that it is about as large.
class image_allocator {
 public:
  void resize(shard_image& image, std::size_t size, bool more_follow) {
    constexpr std::size_t worth_a_thread = 1 << 20;
    if (size > image.capacity() && size >= worth_a_thread) {
      shard_image ready = next_.valid() ? next_.get() : shard_image{};
      if (ready.size() >= size && ready.size() <= size + size / 8) image = std::move(ready);
      if (more_follow) prepare(size + size / 128);
    }
    resize_to_overwrite(image, size);
  }

 private:
  void prepare(std::size_t size) {
    const signals_blocked inherited;
    next_ = std::async(std::launch::async | std::launch::deferred, [size] {
      shard_image image;
      resize_to_overwrite(image, size);
      return image;
    });
  }

  std::future<shard_image> next_;
};

}  // namespace gangway::detail
