#pragma once

#include <string>
#include <utility>

#include <gangway/elastic/detail/state/checkpoint_folder.hpp>
#include <gangway/elastic/detail/state/type_signature.hpp>
#include <gangway/elastic/sampler.hpp>
#include <gangway/elastic/state_base.hpp>
#include <gangway/elastic/state_codec.hpp>
#include <gangway/elastic/work_items.hpp>

namespace gangway {

/// A value that is replicated on all members and survives the loss of any of them. It rolls back to its last commit
/// when a member is lost, and is copied to members that join. T is any type that `state_writer` takes.
template <class T>
class state final : public state_base {
 public:
  state() : value_{} {}
  explicit state(T initial, checkpoint_options checkpoints = {})
      : state_base{detail::validated(std::move(checkpoints))}, value_(std::move(initial)) {}

  T& operator*() { return value_; }
  const T& operator*() const { return value_; }
  T* operator->() { return &value_; }
  const T* operator->() const { return &value_; }

 private:
  void save(state_writer& out) const override { out(value_); }

  void load(state_reader& in) override {
    if constexpr (!detail::has_hooks<T>) require_same_version(in);
    in(value_);
  }

  std::string signature() const override { return detail::signature_of<T>(); }

  T value_;
};

}  // namespace gangway
