#pragma once

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>

#include <gangway/core/detail/counted.hpp>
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

/// Kubernetes and Docker mount a secret with mode 644 or 444, but where only one container sees it: in a read-only
/// tmpfs, or in the kubelet's `..data` folder.
inline bool is_mounted_secret(const std::filesystem::path& file) {
  if (struct statfs mount{};
      ::statfs(file.c_str(), &mount) == 0 && mount.f_type == TMPFS_MAGIC && (mount.f_flags & ST_RDONLY) != 0) {
    return true;
  }
  std::error_code missing;
  const auto folder = std::filesystem::canonical(file, missing).parent_path();
  return std::filesystem::equivalent(folder, folder.parent_path() / "..data", missing);
}

/// Throws if others could read, replace or guess the secret `text` that `file` held.
inline void check_secret_file(const std::filesystem::path& file, std::string_view text) {
  constexpr std::size_t min_bytes = 16;
  struct stat found{};
  const bool is_file =
      (file == "-" ? ::fstat(STDIN_FILENO, &found) : ::stat(file.c_str(), &found)) == 0 && S_ISREG(found.st_mode);
  if (is_file && found.st_nlink == 0) return;  // `secret_in_memory`, which holds whatever the driver was given.
  if (text.size() < min_bytes) {
    fail(errc::bad_input,
         "the secret in {} is too short: it has {}, and needs {}; remove the file to get a random secret, or fill it "
         "from `openssl rand -hex 32`",
         input_name(file), counted(std::ssize(text), "byte"), min_bytes);
  }
  // An administrator may hand a secret to a group.
  const mode_t allowed = found.st_uid == 0 && ::geteuid() != 0 ? S_IRGRP : 0;
  const mode_t exposed = found.st_mode & (S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH) & ~allowed;
  const bool has_trusted_owner = found.st_uid == 0 || found.st_uid == ::geteuid();
  if (is_file && exposed != 0 && !(has_trusted_owner && is_mounted_secret(file))) {
    fail(errc::bad_input, "the secret file {} has mode {:03o}, so other users can read or change it; use `chmod 600`",
         input_name(file), found.st_mode & ACCESSPERMS);
  }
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
  detail::check_secret_file(file, text);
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
