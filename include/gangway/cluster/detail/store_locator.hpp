#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gangway/cluster/detail/launcher_env.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/store/tcp.hpp>

namespace gangway::detail {

/// A hash of `text` as 16 hexadecimal digits, the same in every build.
std::string short_digest(std::string_view text);

/// Where a launch's rendezvous store listens. A stale or forged location is harmless, because the store authenticates.
struct store_location {
  std::string machine;  ///< Identifies the serving host in one word. Processes with the same value use loopback.
  std::uint16_t port = 0;
  std::vector<std::string> addresses;

  std::string to_string() const;
  static std::optional<store_location> parse(std::string_view text);
};

/// Publishes and looks up a launch's `store_location`, in torchrun's store or in a file beside the secret. The
/// destructor removes what this object has published.
class store_locator {
 public:
  /// `host` is that of torchrun's store, if there is one.
  store_locator(const launcher_env& env, const std::string& host, deadline until);
  store_locator(const store_locator&) = delete;
  store_locator& operator=(const store_locator&) = delete;
  ~store_locator();

  const std::filesystem::path& folder() const { return folder_; }

  void publish(const store_location& location);

  /// Nothing if no valid location has been published yet.
  std::optional<store_location> look_up();

 private:
  static constexpr std::string_view prefix = ".gangway-meeting-";

  /// Removes the files, a day old or more, of processes that were killed while they waited for the others.
  void remove_abandoned_files() const;

  std::string name_;
  deadline until_;
  std::filesystem::path folder_;
  std::optional<store::tcp> torchrun_store_;
  bool has_published_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/cluster/detail/store_locator.ipp>
#endif
