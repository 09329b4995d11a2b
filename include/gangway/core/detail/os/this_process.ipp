#pragma once

#include <array>
#include <fstream>

#include <fmt/format.h>

#include <gangway/core/detail/os/this_process.hpp>

namespace gangway::detail {

GANGWAY_INLINE std::string own_host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

GANGWAY_INLINE std::vector<std::string> command_line_of(std::string_view process) {
  std::ifstream line{fmt::format("/proc/{}/cmdline", process), std::ios::binary};
  std::vector<std::string> words;
  for (std::string word; std::getline(line, word, '\0');) words.push_back(word);
  return words;
}

}  // namespace gangway::detail
