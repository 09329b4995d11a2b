#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/cluster/detail/launcher_env.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/core/detail/sha256.hpp>
#include <gangway/net/detail/interfaces.hpp>
#include <gangway/store/tcp.hpp>

namespace gangway::detail {

/// Any text as 16 hexadecimal digits, the same in every build.
inline std::string short_digest(std::string_view text) { return to_hex(sha256({text})).substr(0, 16); }

/// Where a launch's store is. It need be neither fresh nor true, since the store proves who it is.
struct notice {
  std::string machine;  ///< One word. Processes that would write the same use loopback.
  std::uint16_t port = 0;
  std::vector<std::string> addresses;

  std::string text() const { return fmt::format("{} {} {}\n", machine, port, fmt::join(addresses, " ")); }

  static std::optional<notice> parse(std::string_view text);
};

/// Where a launch's notice goes: in torchrun's store, or in a file beside the secret. What was posted goes with it.
class notice_board {
 public:
  /// `host` is that of torchrun's store, if there is one.
  notice_board(const launcher_env& place, const std::string& host, deadline until);
  notice_board(const notice_board&) = delete;
  notice_board& operator=(const notice_board&) = delete;
  ~notice_board();

  const std::filesystem::path& folder() const { return folder_; }

  void post(const notice& where);

  std::optional<notice> read();

 private:
  static constexpr std::string_view prefix = ".gangway-meeting-";

  /// Those of processes that were killed while they waited for the others.
  void remove_abandoned_files() const;

  std::string name_;
  deadline until_;
  std::filesystem::path folder_;
  std::optional<store::tcp> agent_store_;
  bool posted_ = false;
};

}  // namespace gangway::detail

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/cluster/detail/rendezvous_file.ipp>
#endif
