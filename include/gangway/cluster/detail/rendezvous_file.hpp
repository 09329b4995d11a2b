#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include <gangway/cluster/detail/launcher_env.hpp>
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

  static std::optional<notice> parse(std::string_view text) {
    const auto words = words_of(text);
    const auto port = words.size() < 2 ? std::nullopt : parse_integer<std::uint16_t>(words[1]);
    if (!port || !std::all_of(words.begin() + 2, words.end(), parse_ip_address)) return std::nullopt;
    return notice{std::string{words[0]}, *port, {words.begin() + 2, words.end()}};
  }
};

/// Where a launch's notice goes: in torchrun's store, or in a file beside the secret. What was posted goes with it.
class notice_board {
 public:
  /// `host` is that of torchrun's store, if there is one.
  notice_board(const launcher_env& place, const std::string& host, deadline until)
      : name_{std::string{prefix} + short_digest(place.launch)}, until_{until} {
    if (place.way == meeting_by::agent_store) {
      agent_store_.emplace(store::no_secret, host, place.port, until);
    } else {
      folder_ = std::filesystem::absolute(secret::file_from_environment()).parent_path();
    }
  }
  notice_board(const notice_board&) = delete;
  notice_board& operator=(const notice_board&) = delete;
  ~notice_board() {
    try {
      if (posted_) agent_store_ ? agent_store_->erase(name_) : std::filesystem::remove(folder_ / name_);
    } catch (const std::exception&) {  // Ignored: a stale notice misleads nobody.
    }
  }

  const std::filesystem::path& folder() const { return folder_; }

  void post(const notice& where) {
    if (agent_store_) {
      agent_store_->set(name_, where.text());
    } else {
      remove_abandoned_files();
      write_file(folder_ / name_, where.text());
    }
    posted_ = true;
  }

  std::optional<notice> read() {
    if (agent_store_) return notice::parse(agent_store_->get(name_, duration::zero()).value_or(""));
    // NFS remembers for up to a minute that a file was missing, unless its folder is opened again.
    const descriptor refreshed{::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    try {
      return notice::parse(read_file(folder_ / name_, 1 << 16, until_));
    } catch (const error&) {
      return std::nullopt;
    }
  }

 private:
  static constexpr std::string_view prefix = ".gangway-meeting-";

  /// Those of processes that were killed while they waited for the others.
  void remove_abandoned_files() const {
    const auto long_ago = std::filesystem::file_time_type::clock::now() - std::chrono::days{1};
    std::error_code ignored;
    for (const auto& file : std::filesystem::directory_iterator{folder_, ignored}) {
      if (file.path().filename().string().starts_with(prefix) && file.last_write_time(ignored) < long_ago && !ignored) {
        std::filesystem::remove(file, ignored);
      }
    }
  }

  std::string name_;
  deadline until_;
  std::filesystem::path folder_;
  std::optional<store::tcp> agent_store_;
  bool posted_ = false;
};

}  // namespace gangway::detail
