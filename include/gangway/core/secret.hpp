#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include <gangway/core/detail/config.hpp>
#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway {

/// What a job's members prove to each other that they know. It never crosses the network.
class secret {
 public:
  explicit secret(std::string text);

  static secret random() { return secret{detail::random_hex<32>()}; }

  /// Reads `file`, first making it, private to this user, if it does not exist. Space around the text is ignored.
  static secret from_file(const std::filesystem::path& file);

  /// The file that `GANGWAY_SECRET_FILE` names, or else `~/.gangway/secret`.
  static std::filesystem::path file_from_environment();

  static secret from_environment() { return from_file(file_from_environment()); }

  /// The text itself, for handing to a child. Keep it off command lines and out of logs.
  const std::string& reveal() const { return text_; }

 private:
  static constexpr std::size_t longest = 4096;

  /// Members race to do this. A link appears whole and only once, so they all read the winner's.
  static void create(const std::filesystem::path& file);

  std::string text_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/secret.ipp>
#endif
