#pragma once

#include <concepts>
#include <functional>
#include <ranges>
#include <span>
#include <string_view>

#include <gangway/group/detail/api/call_plan.hpp>
#include <gangway/group/detail/api/element_check.hpp>
#include <gangway/group/detail/collectives/algorithm_selection.hpp>
#include <gangway/group/ragged.hpp>
#include <gangway/group/request.hpp>

/// The typed layer: converts the ranges that a user passes to a group into a `call_plan`.
namespace gangway::detail {

template <class Range>
using element_of = std::ranges::range_value_t<Range>;

/// A contiguous range of trivially copyable values. A non-blocking call cannot take a temporary container.
template <class Range, class Mode>
concept input_data =
    std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
    std::is_trivially_copyable_v<element_of<Range>> &&
    (std::same_as<Mode, blocking_mode> || (std::same_as<Mode, nonblocking_t> && std::ranges::borrowed_range<Range>));

template <class Range, class Mode, class T = element_of<Range>>
concept output_data = input_data<Range, Mode> && std::same_as<std::ranges::range_reference_t<Range>, T&>;

/// A variable that is treated as a range of one element. Pointers are excluded: a caller who passes one means the data
/// that it points to.
template <class T>
concept single_value =
    std::is_trivially_copyable_v<T> && !std::ranges::range<T> && !std::is_const_v<T> && !std::is_pointer_v<T>;

/// What a collective returns: nothing, or a request.
template <class Mode>
using outcome = std::conditional_t<std::same_as<Mode, nonblocking_t>, request, void>;

/// Builds a `call_plan` for elements of type `T`.
template <class T>
class typed_call {
 public:
  /// Assigns field by field. With braces, g++ would zero the whole plan with `rep stos`, a tenth of a small call's
  /// cost.
  typed_call(call_kind kind, algorithm start) {
    refuse_addresses<T>();
    plan_.signature.kind = kind;
    plan_.signature.element = kind_of_element<T>();
    plan_.signature.element_size = sizeof(T);
    plan_.start = start;
  }

  typed_call& from(auto& input) {
    plan_.args.input = std::as_bytes(std::span{std::ranges::data(input), std::ranges::size(input)});
    return *this;
  }
  typed_call& into(auto& output) {
    plan_.args.output = std::as_writable_bytes(std::span{std::ranges::data(output), std::ranges::size(output)});
    return *this;
  }
  typed_call& resizing(std::vector<T>& output, std::vector<std::size_t>* offsets = nullptr) {
    plan_.args.resizable = resizable_vector::of(output, offsets);
    return into(output);
  }
  typed_call& resizing(ragged<T>& output) { return resizing(output.values, &output.offsets); }

  /// Requires all members to pass as many elements as this range has.
  typed_call& sized_as(auto& data) {
    plan_.signature.count = std::ranges::size(data);
    return *this;
  }
  typed_call& in_place(auto& data) { return into(data).sized_as(data); }

  typed_call& with_counts(std::span<const std::size_t> counts) {
    plan_.args.counts = counts;
    return *this;
  }
  /// Requires all members to pass the same counts, by putting their hash in the signature.
  typed_call& with_agreed_counts(std::span<const std::size_t> counts) {
    // FNV-1a rather than std::hash, because members built with different standard libraries must agree.
    std::uint32_t digest = 2166136261U;
    for (const std::size_t count : counts) digest = (digest ^ static_cast<std::uint32_t>(count)) * 16777619U;
    plan_.signature.root = static_cast<std::int32_t>(digest);
    return with_counts(counts);
  }

  typed_call& rooted_at(int root) {
    plan_.args.rank = plan_.signature.root = root;
    return *this;
  }
  typed_call& sending(int own_rank, int to, int tag) {
    plan_.signature.root = own_rank;
    plan_.args.to = to;
    plan_.send_tag = tag;
    return *this;
  }
  typed_call& receiving(int from, int tag) {
    plan_.args.rank = from;
    plan_.receive_tag = tag;
    return *this;
  }

  template <class Reduction>
  typed_call& reducing(const Reduction& reduction) {
    plan_.signature.reduction = kind_of_reduction<Reduction>;
    plan_.reduction = reducer::of<T>(reduction);
    return *this;
  }

  typed_call& reducing(average_reduction /*avg*/) {
    constexpr bool widens = std::same_as<T, half>;
    if constexpr (widens) {
      plan_.signature.element = element_kind::widened_half;
      plan_.signature.element_size = sizeof(float);
    }
    plan_.signature.reduction = reduction_kind::avg;
    plan_.reduction = reducer::of<std::conditional_t<widens, float, T>>(sum);
    plan_.start = collectives::average;
    return *this;
  }

  call_plan&& plan() { return std::move(plan_); }

 private:
  call_plan plan_;
};

}  // namespace gangway::detail
