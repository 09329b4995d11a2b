#pragma once

#include <algorithm>
#include <bit>

#include <gangway/group/detail/collectives/arguments.hpp>

namespace gangway::detail::collectives {

/// One member's place in a binomial tree. Counted from the root, its parent is its number less the lowest set bit, and
/// its children are its number plus each lower bit.
class binomial_tree {
 public:
  binomial_tree(const team& crew, int root) : crew_{crew}, place_{crew.after(crew.me(), -root)} {}

  bool is_root() const { return place_ == 0; }
  int parent() const { return crew_.after(crew_.me(), -(place_ & -place_)); }

  int children() const {
    const auto room = static_cast<int>(std::bit_width(crew_.size() - place_ - 1U));
    return is_root() ? room : std::min(room, std::countr_zero(static_cast<unsigned>(place_)));
  }

  /// Later children head larger subtrees.
  int child(int index) const { return crew_.after(crew_.me(), 1 << index); }

 private:
  team crew_;
  int place_;
};

}  // namespace gangway::detail::collectives
