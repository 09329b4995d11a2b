#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "bench/groups/library.hpp"
#include "bench/timing.hpp"

namespace support {

struct contender {
  const char* name;
  library& timed;
  /// It moves an allreduce's bytes, but adds nothing up and makes no other call.
  bool bare = false;
};

/// Times libraries in short rounds that take turns, in the same processes and on the same buffers. A hypervisor may
/// move the cores nearer or further apart at any moment, so only times from one round can be compared.
class group_timer {
 public:
  group_timer(int rank, int size, std::vector<contender> all) : rank_{rank}, size_{size}, all_{std::move(all)} {}

  /// Times each call in the variable `CALLS`, or else all, at each size in `SIZES`. For each round, rank 0 prints lines
  /// of "name call bytes microseconds ratio", where the ratio is the first contender's time over this one's.
  void run() {
    const std::string calls = variable("CALLS", "");
    std::vector<std::size_t> sizes{0};  // The barrier's.
    std::istringstream listed{variable("SIZES", "8 4096 1048576")};
    for (std::size_t bytes = 0; listed >> bytes;) sizes.push_back(bytes);
    for (const std::size_t bytes : sizes) {
      outgoing_ = std::vector<float>(bytes / sizeof(float));
      incoming_ = std::vector<float>(bytes / sizeof(float));
      for (std::size_t index = 0; index < call_names.size(); ++index) {
        const auto made = static_cast<call>(index);
        const bool wanted = calls.empty() || calls.find(name_of(made)) != std::string::npos;
        if (wanted && applies(made, bytes)) measure(made);
      }
    }
  }

 private:
  static constexpr double seconds_a_turn = 0.001;

  static std::string variable(const char* name, const char* otherwise) {
    const char* const value = std::getenv(name);
    return value == nullptr ? otherwise : value;
  }

  static const char* name_of(call made) { return call_names[static_cast<std::size_t>(made)]; }

  bool applies(call made, std::size_t bytes) const {
    if (made == call::barrier || bytes == 0) return made == call::barrier && bytes == 0;
    if (made == call::allreduce) return true;
    if (made == call::ping_pong) return size_ == 2;
    // With more ranks than cores, each of the largest calls takes seconds.
    if (size_ > 2 && bytes > (8 << 20)) return false;
    return made == call::broadcast || bytes % (sizeof(float) * (made == call::halo ? 2 : size_)) == 0;
  }

  void measure(call made) {
    std::vector<contender> taking_part;
    for (const contender& each : all_) {
      if (!each.bare) check(each.timed, made);
      if (!each.bare || made == call::allreduce) taking_part.push_back(each);
    }
    // Sums of zeroes stay finite.
    std::ranges::fill(incoming_, 0.0F);
    int repeats = 1;
    double seconds = 0;
    while ((seconds = seconds_a_call(all_[0].timed, made, repeats) * repeats) < seconds_a_turn / 2) repeats *= 3;

    std::vector<double> times(taking_part.size());
    for (int round = seconds < 5 * seconds_a_turn ? 5 : seconds < 100 * seconds_a_turn ? 3 : 1; round > 0; --round) {
      ++first_;
      for (std::size_t turn = 0; turn < times.size(); ++turn) {
        const std::size_t next = (first_ + turn) % times.size();
        times[next] = seconds_a_call(taking_part[next].timed, made, repeats);
      }
      for (std::size_t each = 0; each < times.size() && rank_ == 0; ++each) {
        // Ping-pong counts one way.
        std::printf("%s %s %zu %.4f %.4f\n", taking_part[each].name, name_of(made), incoming_.size() * sizeof(float),
                    times[each] * (made == call::ping_pong ? 0.5e6 : 1e6), times[0] / times[each]);
      }
    }
  }

  /// The mean over the ranks, so that all of them decide alike how often to repeat.
  double seconds_a_call(library& timed, call made, int repeats) {
    // The caches are as the last contender left them, which matters unless the buffers are far larger.
    if (incoming_.size() * sizeof(float) < (64 << 20)) timed.repeat(made, repeats / 4 + 1, outgoing_, incoming_);
    timed.barrier();
    const double total = seconds_of([&] { timed.repeat(made, repeats, outgoing_, incoming_); });
    // Or a rank that has finished would wait in another library's way, while the rest are still being timed.
    timed.barrier();
    std::array mean{static_cast<float>(total / repeats / size_)};
    all_[0].timed.repeat(call::allreduce, 1, {}, mean);
    return mean[0];
  }

  /// Makes the call on numbers that differ from place to place and from rank to rank.
  void check(library& timed, call made) {
    const auto value = [](std::size_t rank, std::size_t index) { return static_cast<float>(index % 1021 + rank); };
    const auto total = [&](std::size_t index) {
      return (value(0, index) + value(size_ - 1, index)) * static_cast<float>(size_) / 2;
    };
    const std::size_t count = incoming_.size();
    const std::size_t half = count / 2;
    const std::size_t block = count / size_;
    for (std::size_t index = 0; index < count; ++index) outgoing_[index] = value(rank_, index);
    incoming_ = outgoing_;
    timed.repeat(made, 1, outgoing_, incoming_);
    const auto expected = [&](std::size_t index) {
      if (made == call::ping_pong) return value(1 - rank_, index);
      if (made == call::halo) return value((rank_ + (index < half ? size_ - 1 : 1)) % size_, (index + half) % count);
      if (made == call::broadcast) return value(0, index);
      if (made == call::reduce_scatter) return index < block ? total(rank_ * block + index) : value(rank_, index);
      if (made == call::allgather) return value(index / block, index % block);
      if (made == call::all_to_all) return value(index / block, rank_ * block + index % block);
      return total(index);
    };
    for (std::size_t index = 0; index < count; ++index) {
      if (incoming_[index] != expected(index))
        throw std::runtime_error{name_of(made) + std::string{" gave a wrong result"}};
    }
  }

  int rank_;
  int size_;
  std::vector<contender> all_;
  /// Who goes first changes from round to round.
  std::size_t first_ = 0;
  std::vector<float> outgoing_, incoming_;
};

}  // namespace support
