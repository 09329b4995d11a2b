#pragma once

#include <concepts>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>

#include <gangway/probe/context.hpp>
#include <gangway/probe/inventory.hpp>

namespace gangway {

/// A probe detects a host's devices. Each host's agent runs it once, before starting any worker. The contract:
///
/// - `detect(context)` returns every device exactly once, always in the same order. It ignores the visibility
///   variable, which `take_inventory` applies.
/// - Without the hardware, it returns no devices and no warning. A probe that fails warns or throws.
/// - It reads files, variables and programs' output through the context, and makes no network request.
/// - It returns by `context.until`. It runs on its own thread, which is detached if it is late, so a copy of the
///   probe must own everything that it uses.
/// - It may have a `static constexpr` `name`, for warnings.
template <class Probe>
concept probe_policy = requires(Probe& probe, const probe_context& context) {
  { probe.detect(context) } -> std::convertible_to<inventory>;
} && std::copy_constructible<Probe>;

/// A type-erased probe, for choosing one at run time.
class any_probe {
 public:
  template <class Probe>
    requires(!std::same_as<Probe, any_probe> && probe_policy<Probe>)
  any_probe(Probe probe)
      : detect_{[probe = std::move(probe)](const probe_context& context) mutable { return probe.detect(context); }} {
    if constexpr (requires { requires !std::is_member_pointer_v<decltype(&Probe::name)>; }) name_ = Probe::name;
  }

  inventory detect(const probe_context& context) const { return detect_(context); }

  /// Empty if the probe has none.
  const std::string& name() const { return name_; }

 private:
  std::function<inventory(const probe_context&)> detect_;
  std::string name_;
};

}  // namespace gangway
