#pragma once

#include <algorithm>
#include <bit>

#include <gangway/group/detail/collectives/blocks.hpp>

namespace gangway::detail::collectives {

/// One member's position in a binomial tree. With members numbered from the root, a member's parent is its number with
/// the lowest set bit cleared, and its children are its number plus each lower bit.
class binomial_tree {
 public:
  binomial_tree(const collective_context& ctx, int root) : ctx_{ctx}, index_{ctx.after(ctx.me(), -root)} {}

  bool is_root() const { return index_ == 0; }
  int parent() const { return ctx_.after(ctx_.me(), -(index_ & -index_)); }

  int children() const {
    const auto max_children = static_cast<int>(std::bit_width(ctx_.size() - index_ - 1U));
    return is_root() ? max_children : std::min(max_children, std::countr_zero(static_cast<unsigned>(index_)));
  }

  /// Children with a higher index have larger subtrees.
  int child(int index) const { return ctx_.after(ctx_.me(), 1 << index); }

  void send_to_children(const_bytes data) const {
    for (int index = children() - 1; index >= 0; --index) ctx_.send(child(index), data);
  }

 private:
  collective_context ctx_;
  int index_;
};

}  // namespace gangway::detail::collectives
