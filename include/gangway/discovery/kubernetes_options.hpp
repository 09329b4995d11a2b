#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>

#include <gangway/core/deadline.hpp>

namespace gangway::discovery {

/// Set either `service` or `selector`.
struct kubernetes_options {
  std::string service;         ///< The hosts are this service's pods, as its EndpointSlices list them.
  std::string selector;        ///< The hosts are the pods with these labels, as in `job-name=train`.
  int slots = 1;               ///< Unless the service, or the selected pod, has the label `gangway/slots`.
  std::uint16_t port = 29450;  ///< Where the driver listens, on whichever pod it runs; 0 for any free port.
  std::string pod_name;        ///< Which pod this is; by default, the one that has an address of this host.

  /// Holds the files `token`, `ca.crt` and `namespace`.
  std::filesystem::path account = "/var/run/secrets/kubernetes.io/serviceaccount";
  /// How long a starting pod waits for the API server to respond and to list it.
  duration enter_timeout = std::chrono::seconds{60};
  /// The longest that a watch lasts, rounded up to seconds. An unresponsive server is detected 5 s after that.
  duration watch_timeout = std::chrono::seconds{30};
  int page_size = 500;
  /// How long a driver that has died, frozen or been cut off stays elected. It is rounded up to seconds.
  duration lease = std::chrono::seconds{10};
};

}  // namespace gangway::discovery
