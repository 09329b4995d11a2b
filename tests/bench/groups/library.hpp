#pragma once

#include <array>
#include <memory>
#include <span>
#include <string_view>

namespace support {

using floats = std::span<float>;

/// A call's size is that of its larger buffer. A halo exchange swaps half of it with each neighbor in a ring.
enum class call { ping_pong, halo, barrier, broadcast, allreduce, reduce_scatter, allgather, all_to_all };

inline constexpr std::array call_names{"ping-pong", "halo",           "barrier",   "broadcast",
                                       "allreduce", "reduce-scatter", "allgather", "all-to-all"};

/// One rank's side of something that is timed. The loop lies behind this interface, so that it adds nothing to a call.
class library {
 public:
  virtual ~library() = default;
  virtual void barrier() = 0;
  /// An allreduce and a broadcast work in `incoming`.
  virtual void repeat(call made, int times, floats outgoing, floats incoming) = 0;
};

template <class Group>
class library_of final : public library {
 public:
  explicit library_of(Group group) : group_{std::move(group)} {}

  void barrier() override { group_.barrier(); }

  void repeat(call made, int times, floats outgoing, floats incoming) override {
    const int rank = group_.rank();
    const int size = group_.size();
    const int left = (rank + size - 1) % size;
    const int right = (rank + 1) % size;
    const std::size_t half = incoming.size() / 2;
    const std::size_t block = incoming.size() / size;
    // The root of a broadcast moves on, so that no rank can run ahead of the others.
    for (int root = 0; times > 0; --times, root = root + 1 == size ? 0 : root + 1) {
      switch (made) {
        case call::ping_pong:
          if (rank == 0) group_.send(right, outgoing);
          group_.receive(right, incoming);
          if (rank == 1) group_.send(right, outgoing);
          break;
        case call::halo:
          group_.sendrecv(left, outgoing.first(half), right, incoming.last(half));
          group_.sendrecv(right, outgoing.last(half), left, incoming.first(half));
          break;
        case call::barrier:
          group_.barrier();
          break;
        case call::broadcast:
          group_.broadcast(incoming, root);
          break;
        case call::allreduce:
          group_.sum(incoming);
          break;
        case call::reduce_scatter:
          group_.sum_scatter(outgoing, incoming.first(block));
          break;
        case call::allgather:
          group_.allgather(outgoing.first(block), incoming);
          break;
        case call::all_to_all:
          group_.all_to_all(outgoing, incoming);
      }
    }
  }

 private:
  Group group_;
};

/// Joins the ranks that a launcher has started, over "shm" or "tcp". Only TCP between hosts is ever encrypted.
std::unique_ptr<library> join_gangway(std::string_view transport, bool encrypt = true);

}  // namespace support
