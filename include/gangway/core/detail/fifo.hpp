#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace gangway::detail {

/// A queue that is usually short and usually emptied from the front. Unlike `std::deque` it keeps its memory, so a
/// small call allocates nothing. Any change invalidates references, as in a vector.
template <class T>
class fifo {
 public:
  using iterator = T*;

  T* begin() { return items_.data() + first_; }
  std::size_t size() const { return items_.size() - first_; }
  T* end() { return items_.data() + items_.size(); }
  const T* begin() const { return items_.data() + first_; }
  const T* end() const { return items_.data() + items_.size(); }
  bool empty() const { return items_.empty(); }
  T& front() { return items_[first_]; }
  T& back() { return items_.back(); }

  void push_back(T&& item) { items_.push_back(std::move(item)); }

  /// Removes an item and returns it.
  T take(iterator item) {
    T taken = std::move(*item);
    if (item != begin()) {
      items_.erase(items_.begin() + (item - items_.data()));
    } else if (++first_ == items_.size()) {
      clear();
    } else if (first_ > items_.size() / 2) {
      items_.erase(items_.begin(), items_.begin() + static_cast<std::ptrdiff_t>(std::exchange(first_, 0)));
    }
    return taken;
  }
  T take_front() { return take(begin()); }

  void clear() {
    items_.clear();
    first_ = 0;
  }

 private:
  std::vector<T> items_;
  std::size_t first_ = 0;
};

}  // namespace gangway::detail
