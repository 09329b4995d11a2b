#pragma once

#include <sys/stat.h>

#include <gangway/core/detail/fail.hpp>
#include <gangway/core/detail/os/shared_memory.hpp>
#include <gangway/core/secret.hpp>

namespace gangway::detail {

/// A nameless file that hands `key` to child processes, which read it with `secret::from_file(file.path())`. Unlike a
/// variable or an open descriptor, it is not inherited, and is useless once this process has ended.
inline shared_memory secret_in_memory(const secret& key) {
  shared_memory file{"gangway-secret", key.reveal()};
  // A memfd has mode 777, which `cp` would give to a copy.
  if (::fchmod(file.file().get(), S_IRUSR | S_IWUSR) != 0) fail_system("cannot make the secret's memory file private");
  return file;
}

}  // namespace gangway::detail
