#pragma once

#include <concepts>
#include <functional>
#include <ranges>
#include <span>
#include <string_view>

#include <gangway/group/detail/api/call_plan.hpp>
#include <gangway/group/ragged.hpp>
#include <gangway/group/request.hpp>

/// From the types that a user passes to a group, to the bytes that it works on.
namespace gangway::detail {

template <class Range>
using element_of = std::ranges::range_value_t<Range>;

/// Values that lie end to end. A call that goes on after it returns cannot take a temporary container.
template <class Range, class Mode>
concept input_data =
    std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
    std::is_trivially_copyable_v<element_of<Range>> &&
    (std::same_as<Mode, blocking_mode> || (std::same_as<Mode, nonblocking_t> && std::ranges::borrowed_range<Range>));

template <class Range, class Mode, class T = element_of<Range>>
concept output_data = input_data<Range, Mode> && std::same_as<std::ranges::range_reference_t<Range>, T&>;

/// Stands for a range of one. A pointer does not: whoever passes one means what it points to.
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
  /// Given braces, g++ would clear the whole plan by `rep stos`, which is a tenth of a small call's work.
  typed_call(call_kind kind, algorithm start) {
    plan_.call.kind = kind;
    plan_.call.element = kind_of_element<T>();
    plan_.call.element_size = sizeof(T);
    plan_.start = start;
  }

  typed_call& from(auto& input) {
    plan_.given.input = std::as_bytes(std::span{std::ranges::data(input), std::ranges::size(input)});
    return *this;
  }
  typed_call& into(auto& output) {
    plan_.given.output = std::as_writable_bytes(std::span{std::ranges::data(output), std::ranges::size(output)});
    return *this;
  }
  typed_call& growing(std::vector<T>& output, std::vector<std::size_t>* offsets = nullptr) {
    plan_.given.grown = growable::of(output, offsets);
    return into(output);
  }
  typed_call& growing(ragged<T>& output) { return growing(output.values, &output.offsets); }

  /// All members must give as many elements as this range has.
  typed_call& sized_as(auto& data) {
    plan_.call.count = std::ranges::size(data);
    return *this;
  }
  typed_call& in_place(auto& data) { return into(data).sized_as(data); }

  typed_call& cut_by(std::span<const std::size_t> counts) {
    plan_.given.counts = counts;
    return *this;
  }
  typed_call& cut_alike_by(std::span<const std::size_t> counts) {
    // FNV-1a, since members built with different standard libraries must agree.
    std::uint32_t digest = 2166136261U;
    for (const std::size_t count : counts) digest = (digest ^ static_cast<std::uint32_t>(count)) * 16777619U;
    plan_.call.root = static_cast<std::int32_t>(digest);
    return cut_by(counts);
  }

  typed_call& rooted_at(int root) {
    plan_.given.rank = plan_.call.root = root;
    return *this;
  }
  typed_call& between(int own_rank, int peer, int tag) {
    plan_.call.root = own_rank;
    plan_.given.rank = peer;
    plan_.tag = tag;
    return *this;
  }

  template <class Reduction>
  typed_call& reducing(const Reduction& reduction) {
    plan_.call.reduction = kind_of_reduction<Reduction>;
    plan_.reduction = reducer::of<T>(reduction);
    return *this;
  }

  call_plan&& plan() { return std::move(plan_); }

 private:
  call_plan plan_;
};

}  // namespace gangway::detail
