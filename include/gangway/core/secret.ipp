#pragma once

#include <gangway/core/secret.hpp>

namespace gangway {

GANGWAY_INLINE secret::secret(std::string text) : text_{std::move(text)} {
  if (text_.empty()) detail::fail(errc::invalid_argument, "a secret cannot be empty");
}

GANGWAY_INLINE secret secret::from_file(const std::filesystem::path& file) {
  if (file != "-" && ::access(file.c_str(), F_OK) != 0) create(file);
  const std::string bytes = detail::read_file(file, longest);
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

GANGWAY_INLINE void secret::create(const std::filesystem::path& file) {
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

}  // namespace gangway
