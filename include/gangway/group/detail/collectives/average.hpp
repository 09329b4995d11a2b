#pragma once

#include <algorithm>
#include <array>

#include <gangway/group/detail/collectives/argument_checks.hpp>
#include <gangway/group/detail/collectives/blocks.hpp>

namespace gangway::detail::collectives {

/// Stores `convert` of each element of `from` in `to`, which may be the same buffer. Both may have any alignment.
template <class From, class To, class Convert>
void convert_elements(const collective_context& ctx, const_bytes from, bytes to, Convert convert) {
  ctx.in_slices(from.size() / sizeof(From), ctx.elements_per_slice(), [&](std::size_t first, std::size_t count) {
    // A local array of constant size lets the compiler vectorize the conversion.
    constexpr std::size_t block = 256;
    std::array<From, block> values{};
    std::array<To, block> results;
    for (std::size_t done = first; done < first + count; done += block) {
      const std::size_t some = std::min(block, first + count - done);
      copy_bytes(from.subspan(done * sizeof(From), some * sizeof(From)), writable_bytes(values).data());
      for (std::size_t index = 0; index < block; ++index) results[index] = static_cast<To>(convert(values[index]));
      copy_bytes(object_bytes(results).first(some * sizeof(To)), to.data() + done * sizeof(To));
    }
  });
}

inline bytes widened(const collective_context& ctx, const_bytes halves) {
  const bytes floats = ctx.scratch(halves.size() / sizeof(half) * sizeof(float));
  convert_elements<half, float>(ctx, halves, floats, [](float value) { return value; });
  return floats;
}

template <class From, class To = From>
void divide_as(const collective_context& ctx, const_bytes sums, bytes means, int divisor) {
  using number = std::conditional_t<std::floating_point<From>, From, float>;
  convert_elements<From, To>(ctx, sums, means, [by = static_cast<number>(divisor)](number sum) { return sum / by; });
}

inline void divide(const collective_context& ctx, const_bytes sums, bytes means, int divisor) {
  if (ctx.signature().element == element_kind::widened_half) return divide_as<float, half>(ctx, sums, means, divisor);
  if (ctx.signature().element == element_kind::bfloat) return divide_as<bfloat16>(ctx, sums, means, divisor);
  if (ctx.element_size() == sizeof(float)) return divide_as<float>(ctx, sums, means, divisor);
  if (ctx.element_size() == sizeof(double)) return divide_as<double>(ctx, sums, means, divisor);
  divide_as<long double>(ctx, sums, means, divisor);
}

/// Runs a call that sums, and divides its result. A `divisor` of 0 means that this member gets no result.
inline task sum_and_divide(collective_context ctx, call_arguments args, algorithm summing, int divisor) {
  const bool widens = ctx.signature().element == element_kind::widened_half;
  const bool resizes = args.resizable.values != nullptr;
  if (resizes) require_no_overlap(ctx, args.input, args.output);
  if (widens) args.input = widened(ctx, args.input);
  if (resizes) {
    const std::size_t count = input_blocks_by_counts(ctx, args)[ctx.me()].size() / ctx.element_size();
    args.output = resize_result(ctx, args.resizable, count);
  }
  const bytes means = args.output;
  if (widens) args.output = widened(ctx, means);

  task rest = summing(ctx, args);
  co_await ctx.wait_all();
  if (rest.handle()) co_await rest;
  if (divisor > 0) divide(ctx, args.output, means, divisor);
}

}  // namespace gangway::detail::collectives
