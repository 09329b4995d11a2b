#pragma once

#include <string>
#include <utility>
#include <vector>

#include <gangway/core/detail/config.hpp>
#include <gangway/discovery/rendezvous.hpp>

namespace gangway::discovery {

/// Adds this machine to the job whose driver listens at a known address. This machine never becomes the driver.
class join final : public rendezvous {
 public:
  /// `driver` is `HOST:PORT`. `self` is how the job lists this machine; an empty name means the machine's host name.
  join(std::string driver, host self);

  host_list discover(deadline until) const;

  rendezvous_entry enter(deadline until) override;
  std::vector<std::string> find_driver(deadline until) override;

 private:
  std::string driver_;
  host self_;
};

}  // namespace gangway::discovery

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/discovery/join.ipp>
#endif
