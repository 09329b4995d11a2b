#pragma once

#include <concepts>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>

#include <gangway/probe/context.hpp>
#include <gangway/probe/inventory.hpp>

namespace gangway {

/// Answers "what does this host have?". Each host's agent asks once, before it starts any worker.
///
/// - `detect(context)` gives every device, each once, always in the same order. It leaves the visibility variable to
///   `take_inventory`.
/// - A host without the hardware has no devices and no warning. A probe that fails warns or throws.
/// - It reads files, variables and programs' output through the context, and makes no network request.
/// - It returns by `context.until`. It runs on a thread of its own, which is abandoned otherwise, so a copy of the
///   probe must own all that it uses.
/// - It may have a `static constexpr` `name`, for warnings.
template <class Probe>
concept probe_policy = requires(Probe& probe, const probe_context& context) {
  { probe.detect(context) } -> std::convertible_to<inventory>;
} && std::copy_constructible<Probe>;

/// A probe chosen at run time.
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
