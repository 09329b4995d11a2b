#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/core/detail/text.hpp>

namespace gangway {

/// What a job's members prove to each other that they know. It never crosses the network.
class secret {
 public:
  explicit secret(std::string text) : text_{std::move(text)} {
    if (text_.empty()) detail::fail(errc::invalid_argument, "a secret cannot be empty");
  }

  static secret random() { return secret{detail::random_hex<32>()}; }

  /// Reads `file`, first making it, private to this user, if it does not exist. Space around the text is ignored.
  static secret from_file(const std::filesystem::path& file) {
    if (file != "-" && ::access(file.c_str(), F_OK) != 0) create(file);
    const std::string bytes = detail::read_file(file, longest);
    std::string text{detail::trim(detail::without_byte_order_mark(bytes, file.native()))};
    if (text.empty()) detail::fail(errc::bad_input, "{}: the secret file is empty", file.string());
    return secret{std::move(text)};
  }

  /// The file that `GANGWAY_SECRET_FILE` names, or else `~/.gangway/secret`.
  static std::filesystem::path file_from_environment() {
    if (const char* file = std::getenv("GANGWAY_SECRET_FILE"); file != nullptr && *file != '\0') return file;
    const char* home = std::getenv("HOME");
    if (home == nullptr) detail::fail(errc::bad_input, "HOME is not set, so set GANGWAY_SECRET_FILE to a file's path");
    return std::filesystem::path{home} / ".gangway" / "secret";
  }

  static secret from_environment() { return from_file(file_from_environment()); }

  /// The text itself, for handing to a child. Keep it off command lines and out of logs.
  const std::string& reveal() const { return text_; }

 private:
  static constexpr std::size_t longest = 4096;

  /// Members race to do this. A link appears whole and only once, so they all read the winner's.
  static void create(const std::filesystem::path& file) {
    std::error_code reported_by_mkostemp;
    std::filesystem::create_directories(file.parent_path(), reported_by_mkostemp);
    std::string draft = file.string() + ".XXXXXX";
    const detail::descriptor output{::mkostemp(draft.data(), O_CLOEXEC)};
    if (!output) detail::fail_system("cannot make the secret file {}", file.string());
    const std::string line = random().text_ + '\n';
    const bool made = detail::write_all(output.get(), line) && ::fsync(output.get()) == 0 &&
                      (::link(draft.c_str(), file.c_str()) == 0 || errno == EEXIST);
    const int cause = errno;
    ::unlink(draft.c_str());
    errno = cause;
    if (!made) detail::fail_system("cannot make the secret file {}", file.string());
  }

  std::string text_;
};

}  // namespace gangway
