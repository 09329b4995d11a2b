#pragma once

#include <gangway/core/detail/fail.hpp>
#include <gangway/elastic/detail/state/state_runtime.hpp>
#include <gangway/elastic/state_base.hpp>

namespace gangway {

GANGWAY_INLINE state_base::state_base() : state_base{checkpoint_options{}} {}

GANGWAY_INLINE state_base::state_base(checkpoint_options checkpoints)
    : runtime_{std::make_unique<detail::state_runtime>(static_cast<state_value&>(*this), std::move(checkpoints))} {}

GANGWAY_INLINE state_base::~state_base() = default;

GANGWAY_INLINE void state_base::attach(sharded_base& shards) { runtime_->attach(shards); }

GANGWAY_INLINE void state_base::commit() { runtime_->commit(false); }

GANGWAY_INLINE void state_base::checkpoint() { runtime_->commit(true); }

GANGWAY_INLINE void state_base::restore() { runtime_->restore(); }

GANGWAY_INLINE void state_base::sync(process_group& group) { sync(group, {}); }

GANGWAY_INLINE void state_base::sync(process_group& group, detail::sync_options options) {
  runtime_->sync(group, std::move(options));
}

GANGWAY_INLINE void state_base::detach() { runtime_->detach(); }

GANGWAY_INLINE std::uint64_t state_base::commits() const { return runtime_->held().agreed.number; }

GANGWAY_INLINE std::uint32_t state_base::version() const { return runtime_->options().version; }

GANGWAY_INLINE void state_base::require_same_version(const state_reader& in) const {
  if (in.version() == version()) return;
  detail::fail(errc::unsupported, "reading version {} of a state as version {} needs a load hook in its outermost type",
               in.version(), version());
}

}  // namespace gangway
