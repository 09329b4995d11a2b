#pragma once

#include <fcntl.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/descriptor.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/random.hpp>
#include <gangway/core/detail/text.hpp>
#include <gangway/core/secret.hpp>

namespace gangway::detail {

/// Several processes may do this at once. `link` is atomic and never overwrites, so they all read the first one's file.
inline void create_secret_file(const std::filesystem::path& file) {
  std::error_code reported_by_mkostemp;
  std::filesystem::create_directories(file.parent_path(), reported_by_mkostemp);
  std::string temporary = file.string() + ".XXXXXX";
  const descriptor output{::mkostemp(temporary.data(), O_CLOEXEC)};
  if (!output) fail_system("cannot make the secret file {}", file.string());
  const bool made = write_all(output.get(), secret::random().reveal() + '\n') && ::fsync(output.get()) == 0 &&
                    (::link(temporary.c_str(), file.c_str()) == 0 || errno == EEXIST);
  const int cause = errno;
  ::unlink(temporary.c_str());
  errno = cause;
  if (!made) fail_system("cannot make the secret file {}", file.string());
}

}  // namespace gangway::detail

namespace gangway {

GANGWAY_INLINE secret::secret(std::string text) : text_{std::move(text)} {
  if (text_.empty()) detail::fail(errc::invalid_argument, "a secret cannot be empty");
}

GANGWAY_INLINE secret secret::random() { return secret{detail::random_hex<32>()}; }

GANGWAY_INLINE secret secret::from_file(const std::filesystem::path& file) {
  constexpr std::size_t max_file_bytes = 4096;
  if (file != "-" && ::access(file.c_str(), F_OK) != 0) detail::create_secret_file(file);
  const std::string bytes = detail::read_file(file, max_file_bytes);
  std::string text{detail::trim(detail::without_byte_order_mark(bytes, file.native()))};
  if (text.empty()) detail::fail(errc::bad_input, "{}: the secret file is empty", file.string());
  return secret{std::move(text)};
}

GANGWAY_INLINE std::filesystem::path secret::file_from_environment() {
  if (const char* file = std::getenv("GANGWAY_SECRET_FILE"); file != nullptr && *file != '\0') return file;
  const char* home = std::getenv("HOME");
  if (home == nullptr) detail::fail(errc::bad_input, "HOME is not set, so set GANGWAY_SECRET_FILE to a file's path");
  return std::filesystem::path{home} / ".gangway" / "secret";
}

GANGWAY_INLINE secret secret::from_environment() { return from_file(file_from_environment()); }

}  // namespace gangway
