#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <gangway/core/deadline.hpp>
#include <gangway/core/detail/config.hpp>
#include <gangway/core/error.hpp>

namespace gangway {

/// The shared key with which a job's processes authenticate each other. It is never sent over the network.
class secret {
 public:
  explicit secret(std::string text);

  /// 256 random bits, in hexadecimal.
  static secret random();

  /// Reads `file`, ignoring whitespace around the text. A missing file is first created with a random secret, readable
  /// only by this user. Throws `errc::bad_input` if the text is under 16 bytes, or other users can open the file.
  static secret from_file(const std::filesystem::path& file);

  /// The file that `GANGWAY_SECRET_FILE` names, or else `~/.gangway/secret`.
  static std::filesystem::path file_from_environment();

  static secret from_environment();

  /// The text itself. Keep it off command lines, and out of environment variables and logs.
  const std::string& reveal() const { return text_; }

 private:
  std::string text_;
};

}  // namespace gangway

#ifndef GANGWAY_SEPARATE_COMPILATION
#include <gangway/core/secret.ipp>
#endif
