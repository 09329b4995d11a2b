#pragma once

#include <utility>

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/state_base.hpp>
#include <gangway/elastic/state_codec.hpp>
#include <gangway/elastic/work_items.hpp>

namespace gangway {

/// A value that is the same on all members and outlives any of them: it goes back to its last commit when one is lost,
/// and is handed to those who join. T is anything that a `state_writer` takes.
template <class T>
class state final : public state_base {
 public:
  state() : state_base{checkpoint_options{}}, value_{} {}
  explicit state(T initial, checkpoint_options checkpoints = {})
      : state_base{std::move(checkpoints)}, value_(std::move(initial)) {}

  T& operator*() { return value_; }
  const T& operator*() const { return value_; }
  T* operator->() { return &value_; }
  const T* operator->() const { return &value_; }

 private:
  void save(state_writer& out) const override { out(value_); }

  void load(state_reader& in) override {
    if (!detail::has_hooks<T> && in.version() != version()) {
      detail::fail(errc::unsupported, "reading version {} as version {} needs a load hook in the outermost type",
                   in.version(), version());
    }
    in(value_);
  }

  T value_;
};

}  // namespace gangway
