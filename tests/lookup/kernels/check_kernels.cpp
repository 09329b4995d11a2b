// Compares every kernel that this processor can run with std::upper_bound. It uses no test framework, so that it can be
// built for another processor, and so that it shows range_index to need no library.
// Usage: check_kernels [KERNEL]. Dispatch must choose the best kernel that the processor offers, which must be KERNEL
// if that is given.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <random>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <gangway/lookup/range_index.hpp>

#include "../range_tables.hpp"
#include "id_map_check.hpp"

namespace gw = gangway;

namespace {

#ifdef GANGWAY_DETAIL_EMULATED_AVX512
constexpr bool emulates_avx512 = true;
#else
constexpr bool emulates_avx512 = false;
#endif

constexpr int exit_skipped = 77;

/// Asks the processor itself, so that a mistake in the library's `supported` cannot hide a kernel from this test.
bool processor_offers(gw::simd kernel) {
#if defined(__x86_64__)
  if (kernel != gw::simd::avx2 && kernel != gw::simd::avx512) return kernel == gw::simd::scalar;
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  if (__get_cpuid(1, &eax, &ebx, &ecx, &edx) == 0 || (ecx & bit_OSXSAVE) == 0) return false;
  unsigned saved_registers = 0;  // XCR0: the registers that the operating system saves on a context switch.
  asm volatile("xgetbv" : "=a"(saved_registers), "=d"(edx) : "c"(0));
  constexpr unsigned ymm_state = 0x06, zmm_state = 0xe0;
  if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) == 0) return false;
  if ((ebx & bit_AVX2) == 0 || (ebx & bit_BMI2) == 0 || (saved_registers & ymm_state) != ymm_state) return false;
  if (kernel == gw::simd::avx2 || emulates_avx512) return true;
  return (ebx & bit_AVX512F) != 0 && (saved_registers & zmm_state) == zmm_state;
#elif defined(__aarch64__)
  return kernel == gw::simd::scalar || kernel == gw::simd::neon;
#else
  return kernel == gw::simd::scalar;
#endif
}

/// Returns the name of the kernel that dispatch chose.
std::string check_dispatch() {
  gw::simd best = gw::simd::scalar;
  for (const gw::simd kernel : {gw::simd::scalar, gw::simd::neon, gw::simd::avx2, gw::simd::avx512}) {
    if (gw::supported(kernel) != processor_offers(kernel)) {
      throw std::runtime_error{"supported() disagrees with the processor about " + std::string{gw::name_of(kernel)}};
    }
    if (processor_offers(kernel)) best = kernel;
  }
  std::string chosen{gw::name_of(gw::range_index<std::int64_t>{}.kernel())};
  if (chosen != gw::name_of(best)) {
    throw std::runtime_error{"chose " + chosen + ", but the processor offers " + std::string{gw::name_of(best)}};
  }
  return chosen;
}

/// Two of the widest kernel's blocks and a tail.
constexpr std::size_t long_batch = 2 * 128 + 3;

template <class Id>
class table_check {
 public:
  table_check(const std::vector<Id>& ends, gw::simd kernel, std::mt19937_64& random)
      : ends_{ends}, index_{ends, kernel} {
    if (index_.limit() == 0) return;
    ids_ = support::uniform_ids(index_.limit(), long_batch + 16, random);
    const auto add_around = [&](std::uint64_t point) {
      for (const std::uint64_t id : {point - 1, point, point + 1}) {
        if (id < static_cast<std::uint64_t>(ends.back())) ids_.push_back(static_cast<Id>(id));
      }
    };
    for (const Id end : ends) add_around(static_cast<std::uint64_t>(end));
    for (int bit = 0; bit < 64; ++bit) add_around(std::uint64_t{1} << bit);
    std::ranges::shuffle(ids_, random);
  }

  void answers() const {
    check_batch(0, ids_.size());
    for (const Id id : ids_)
      require(index_.find(id) == support::range_by_upper_bound(ends_, id), "wrong as a single ID", id);
  }

  void lengths_and_alignments() const {
    for (std::size_t length = 0; length <= long_batch; ++length) check_batch(length % 16, length);
    for (std::size_t offset = 0; offset < 16; ++offset) check_batch(offset, long_batch);
  }

  /// Long enough for non-temporal stores, and starting at an address that is not aligned for them.
  void streamed_batch() const {
    const std::size_t period = ids_.size();
    std::vector<Id> ids;
    while (ids.size() < gw::detail::min_streaming_batch) ids.insert(ids.end(), ids_.begin(), ids_.end());
    std::vector<std::uint32_t> room(ids.size() + 1);
    const auto found = std::span{room}.subspan(1);
    index_.find(ids, found);
    for (std::size_t i = 0; i < period; ++i) {
      require(found[i] == support::range_by_upper_bound(ends_, ids[i]), "wrong in a long batch", ids[i]);
    }
    require(std::equal(found.data() + period, found.data() + found.size(), found.data()), "wrong later in the batch",
            0);
    ids[0] = index_.limit();
    require_error(ids[0], [&] { index_.find(ids, found); });
  }

  /// Puts each bad ID at every `stride`th place of a batch.
  void invalid_ids(std::size_t stride) const {
    using limits = std::numeric_limits<Id>;
    for (const Id bad : {index_.limit(), limits::max(), static_cast<Id>(-1), limits::min()}) {
      if (bad == 0 && index_.limit() > 0) continue;
      require_error(bad, [&] { index_.find(bad); });
      for (std::size_t place = 0; place < long_batch; place += stride) {
        std::vector<Id> ids(long_batch, index_.limit() > 0 ? 0 : bad);
        std::vector<std::uint32_t> found(long_batch);
        ids[place] = bad;
        require_error(bad, [&] { index_.find(ids, found); });
      }
    }
  }

 private:
  void check_batch(std::size_t offset, std::size_t length) const {
    constexpr std::uint32_t untouched = 0xdeadbeef;
    // A copy that ends where the batch does, so that a sanitizer sees a read past it.
    const std::vector<Id> ids(ids_.data(), ids_.data() + offset + length);
    std::vector<std::uint32_t> found(offset + length + 16, untouched);
    index_.find(std::span{ids}.subspan(offset), std::span{found}.subspan(offset, length));
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (i >= offset && i < ids.size()) {
        require(found[i] == support::range_by_upper_bound(ends_, ids[i]), "wrong in a batch", ids[i]);
      } else {
        require(found[i] == untouched, "wrote outside the batch", 0);
      }
    }
  }

  template <class Action>
  void require_error(Id bad, Action action) const {
    std::string message;
    try {
      action();
    } catch (const gw::error& failure) {
      if (failure.code() == gw::errc::out_of_range) message = failure.what();
    }
    require(message.starts_with("ID " + std::to_string(bad) + " "), "no error that names the ID", bad);
  }

  void require(bool holds, const char* fault, Id id) const {
    if (holds) return;
    throw std::runtime_error{std::string{gw::name_of(index_.kernel())} + ": " + fault + ": ID " + std::to_string(id) +
                             " of " + std::to_string(8 * sizeof(Id)) + " bits, " + std::to_string(ends_.size()) +
                             " ranges up to " + std::to_string(index_.limit())};
  }

  std::vector<Id> ends_;
  gw::range_index<Id> index_;
  std::vector<Id> ids_;
};

/// Ends of any magnitude, some of them repeated to make empty ranges.
template <class Id>
std::vector<Id> random_ends(std::size_t ranges, std::mt19937_64& random) {
  const auto largest =
      static_cast<std::uint64_t>(std::numeric_limits<Id>::max()) >> (random() % 4 == 0 ? random() % 30 : 0);
  const bool clustered = random() % 2 == 0;
  const bool with_empties = random() % 2 == 0;
  std::vector<Id> ends;
  while (ends.size() < ranges) {
    ends.push_back(static_cast<Id>((random() & largest) >> (clustered ? random() % (8 * sizeof(Id)) : 0)));
    while (with_empties && ends.size() < ranges && random() % 3 == 0) ends.push_back(ends.back());
  }
  std::ranges::sort(ends);
  return ends;
}

template <class Id>
std::vector<std::vector<Id>> tables(std::mt19937_64& random) {
  constexpr Id top = std::numeric_limits<Id>::max();
  std::vector<std::vector<Id>> all{{}, {0}, {0, 0, 0}, {1}, {top}, {0, 0, 5, 5, 5, 9, 9}, {1, top - 1, top, top}};
  for (const std::size_t ranges : {2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65, 128, 129, 255, 256, 257, 1024, 5000}) {
    all.push_back(support::even_ends<Id>(ranges, random));
    all.push_back(support::skewed_ends<Id>(ranges, random));
    for (int i = 0; i < 3; ++i) all.push_back(random_ends<Id>(ranges, random));
    const auto add = [&](auto end_of) {
      auto& ends = all.emplace_back();
      for (std::size_t i = 0; i < ranges; ++i) ends.push_back(end_of(static_cast<Id>(i), static_cast<Id>(ranges)));
    };
    add([](Id i, Id) { return i + 1; });
    add([](Id i, Id) { return (i + 1) * 1024; });
    add([](Id i, Id count) { return top / count * (i + 1); });
    add([](Id i, Id count) { return top - (count - 1 - i); });
    add([](Id i, Id count) { return i + 1 == count ? top : i; });
    // So many empty ranges come first that the number of the last does not fit beside a bucket's low bits.
    add([](Id i, Id count) { return i + 2 < count ? 0 : top / 3 * (i + 4 - count); });
  }
  return all;
}

template <class Id>
void check_kernel(gw::simd kernel) {
  std::mt19937_64 random{sizeof(Id)};
  for (const auto& ends : tables<Id>(random)) {
    const table_check<Id> check{ends, kernel, random};
    check.answers();
    check.invalid_ids(long_batch / 2);
  }
  // One table for each way of searching: by counting, direct, and by scanning.
  for (const auto& ends : {support::even_ends<Id>(2, random), support::even_ends<Id>(300, random),
                           support::skewed_ends<Id>(300, random)}) {
    const table_check<Id> check{ends, kernel, random};
    check.lengths_and_alignments();
    check.invalid_ids(1);
  }
  // The sign of the IDs makes no difference to how answers are written.
  if (std::is_signed_v<Id>) table_check<Id>{support::even_ends<Id>(300, random), kernel, random}.streamed_batch();
}

void check_id_map(gw::simd kernel) {
  std::mt19937_64 random{1};
  for (const std::size_t ranges : {3, 20, 300}) {
    for (auto ends :
         {support::even_ends<std::int64_t>(ranges, random), support::skewed_ends<std::int64_t>(ranges, random)}) {
      // As they are, then with the largest IDs that leave room for three types and a gap, then with larger ones.
      for (const std::int64_t last : {ends.back(), INT64_MAX / 2, INT64_MAX / 2 + 1, INT64_MAX}) {
        ends.back() = last;
        const support::id_map_check check{ends, kernel, random};
        check.to_typed(4 * long_batch, 0, 0);
        check.to_global(4 * long_batch);
        check.gap_at_each_place(long_batch / 2);
      }
    }
  }
  const support::id_map_check check{support::even_ends<std::int64_t>(300, random), kernel, random};
  check.to_typed(gw::detail::min_streaming_batch, 1, 1);
  check.to_typed(gw::detail::min_streaming_batch, 0, 1);
  check.to_global(gw::detail::min_streaming_batch);
}

void check_rejected(gw::simd kernel) {
  try {
    const gw::range_index<std::int64_t> index{{}, kernel};
  } catch (const gw::error& failure) {
    if (failure.code() == gw::errc::unsupported) return;
  }
  throw std::runtime_error{"an unsupported kernel was not rejected"};
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string chosen = check_dispatch();
  if (emulates_avx512 && !processor_offers(gw::simd::avx2)) {
    std::printf("SKIPPED: emulating AVX-512 needs a processor with AVX2 and BMI2\n");
    return exit_skipped;
  }
  if (argc > 1 && chosen != argv[1]) throw std::runtime_error{"chose " + chosen + ", not " + argv[1]};
  for (const gw::simd kernel : gw::simd_kernels) {
    const std::string name{gw::name_of(kernel)};
    if (!gw::supported(kernel)) {
      check_rejected(kernel);
      std::printf("%s: not on this processor\n", name.c_str());
      continue;
    }
    if (emulates_avx512 && kernel != gw::simd::avx512) continue;
    check_kernel<std::int32_t>(kernel);
    check_kernel<std::uint32_t>(kernel);
    check_kernel<std::int64_t>(kernel);
    check_kernel<std::uint64_t>(kernel);
    check_id_map(kernel);
    std::printf("%s: agrees with std::upper_bound, run %s\n", name.c_str(),
                emulates_avx512 ? "on pairs of AVX2 registers" : "with its own instructions");
  }
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "FAILED: %s\n", failure.what());
  return 1;
}
