#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <new>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <gangway/elastic/detail/shards/table_base.hpp>
#include <gangway/elastic/state.hpp>

namespace gangway {

/// Sharded state that is a table of rows by key, such as embeddings. Any member can read and update any row, in
/// batches, and a commit sends only the rows that have changed.
///
///     gangway::sharded_table<float> weights{{.rows = 1'000'000'000}};
///     worker.elastic(done, weights, [&](gangway::process_group& group) {
///       ...
///       const std::vector<float> values = weights.read(keys);
///       weights.update(keys, gradients, [](float& weight, float gradient) { weight -= rate * gradient; });
///       done.commit();
///     });
template <class Row>
class sharded_table final : public detail::table_base {
  static_assert(std::is_trivially_copyable_v<Row> && alignof(Row) <= alignof(std::max_align_t),
                "a row must be trivially copyable, and not over-aligned; sharded_state takes other types");
  static_assert(!detail::holds_part<detail::unsaveable_search, Row>(), "a row cannot hold an address");

 public:
  /// `initial` gives the value of a row that has never been updated, and must give the same on all members. Without it
  /// that is `Row{}`.
  explicit sharded_table(const table_options& options = {}, std::function<Row(std::int64_t key)> initial = {})
      : table_base{options,
                   {sizeof(Row), alignof(Row), detail::signature_of<Row>(),
                    [initial = std::move(initial)](std::int64_t key, std::byte* to) {
                      const Row row = initial ? initial(key) : Row{};
                      std::memcpy(to, &row, sizeof row);
                    }}} {}

  /// Collective. Each member passes its own keys, which may repeat or be none, and gets a row for each.
  void read(std::span<const std::int64_t> keys, std::span<Row> into) { read_rows(keys, std::as_writable_bytes(into)); }

  std::vector<Row> read(std::span<const std::int64_t> keys) {
    std::vector<Row> found(keys.size());
    read(keys, found);
    return found;
  }

  /// Collective. Sends `changes[i]` to the owner of `keys[i]`, which calls `apply(row, change)`. A row gets its changes
  /// in the order of the senders' ranks, and then of their batches. So with `work_items` or `sampler`, the result is
  /// the same to the bit at any size.
  template <std::ranges::contiguous_range Changes,
            std::invocable<Row&, const std::ranges::range_value_t<Changes>&> Apply>
  void update(std::span<const std::int64_t> keys, const Changes& changes, Apply apply) {
    using change = std::ranges::range_value_t<Changes>;
    static_assert(std::is_trivially_copyable_v<change>, "a change is sent as its bytes");
    const auto apply_all = [&](std::span<std::byte* const> targets, const std::byte* next) {
      for (std::byte* const row : targets) {
        std::array<std::byte, sizeof(change)> bytes;
        std::memcpy(bytes.data(), std::exchange(next, next + sizeof bytes), sizeof bytes);
        const auto value = std::bit_cast<change>(bytes);
        apply(*std::launder(reinterpret_cast<Row*>(row)), value);
      }
    };
    update_rows(keys, std::as_bytes(std::span{changes}), sizeof(change), apply_all);
  }

  /// Collective. An `update` that replaces the rows.
  void write(std::span<const std::int64_t> keys, std::span<const Row> values) {
    update(keys, values, [](Row& row, const Row& value) { row = value; });
  }

  /// Calls `visit(key, row)` for each row of this member's shards. Of hashed keys, only updated ones have a row.
  template <std::invocable<std::int64_t, const Row&> Visit>
  void for_each_owned(Visit visit) const {
    visit_rows(
        [&](std::int64_t key, const std::byte* row) { visit(key, *std::launder(reinterpret_cast<const Row*>(row))); });
  }
};

}  // namespace gangway
