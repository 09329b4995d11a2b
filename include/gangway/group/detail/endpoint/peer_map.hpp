#pragma once

#include <array>
#include <cstddef>
#include <unordered_map>
#include <utility>

namespace gangway::detail {

/// Values by peer number. The numbers grow for as long as a job replaces its workers, so they cannot index a vector.
/// A value never moves. A small cache spares most lookups the hash table, which every message would otherwise pay for.
template <class Value>
class peer_map {
 public:
  peer_map() = default;
  peer_map(const peer_map&) = delete;
  peer_map& operator=(const peer_map&) = delete;

  /// Null if the peer has no value.
  Value* find(int peer) const {
    const cache_entry& recent = cached(peer);
    return recent.peer == peer ? recent.value : look_up(peer);
  }

  /// Returns the peer's value, which is made from `arguments` if it has none.
  template <class... Arguments>
  Value& try_emplace(int peer, Arguments&&... arguments) {
    cached(peer) = {};
    return values_.try_emplace(peer, std::forward<Arguments>(arguments)...).first->second;
  }

  void erase(int peer) {
    cached(peer) = {};
    values_.erase(peer);
  }

  std::size_t size() const { return values_.size(); }

 private:
  struct cache_entry {
    int peer = -1;
    Value* value = nullptr;
  };

  cache_entry& cached(int peer) const { return cache_[static_cast<unsigned>(peer) % cache_.size()]; }

  [[gnu::noinline]] Value* look_up(int peer) const {
    const auto found = values_.find(peer);
    cached(peer) = {peer, found == values_.end() ? nullptr : &found->second};
    return cached(peer).value;
  }

  mutable std::unordered_map<int, Value> values_;
  mutable std::array<cache_entry, 64> cache_;
};

}  // namespace gangway::detail
