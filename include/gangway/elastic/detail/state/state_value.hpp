#pragma once

#include <string>

#include <gangway/elastic/state_codec.hpp>

namespace gangway::detail {

/// The live value of a `state<T>`, with its type erased.
class state_value {
 public:
  virtual ~state_value() = default;

  virtual void save(state_writer& out) const = 0;
  virtual void load(state_reader& in) = 0;

  /// Describes the type, for checkpoints.
  virtual std::string signature() const { return {}; }
};

}  // namespace gangway::detail
