#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace gangway {

/// An instruction set that the search has a kernel for.
enum class simd : std::uint8_t { scalar, neon, avx2, avx512 };

/// All kernels, from least to most preferred.
inline constexpr std::array simd_kernels{simd::scalar, simd::neon, simd::avx2, simd::avx512};

constexpr std::string_view name_of(simd kernel) {
  switch (kernel) {
    case simd::scalar:
      return "scalar";
    case simd::neon:
      return "neon";
    case simd::avx2:
      return "avx2";
    case simd::avx512:
      return "avx512";
  }
  return "unknown";
}

/// Whether this processor and its operating system can run the kernel.
inline bool supported(simd kernel) {
#if defined(__x86_64__)
  __builtin_cpu_init();  // A static initializer may run before the runtime has detected the CPU features.
  const bool has_avx2 = __builtin_cpu_supports("avx2") != 0 && __builtin_cpu_supports("bmi2") != 0;
#ifdef GANGWAY_DETAIL_EMULATED_AVX512
  const bool has_avx512 = true;
#else
  const bool has_avx512 = __builtin_cpu_supports("avx512f") != 0;
#endif
  if (kernel == simd::avx2) return has_avx2;
  if (kernel == simd::avx512) return has_avx2 && has_avx512;
#elif defined(__aarch64__)
  if (kernel == simd::neon) return true;
#endif
  return kernel == simd::scalar;
}

/// The kernel that an index uses unless it is given another.
inline simd best_simd() {
  simd best = simd::scalar;
  for (const simd kernel : simd_kernels) {
    if (supported(kernel)) best = kernel;
  }
  return best;
}

}  // namespace gangway
