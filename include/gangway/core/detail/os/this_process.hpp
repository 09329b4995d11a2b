#pragma once

#include <array>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <unistd.h>

namespace gangway::detail {

inline std::string own_host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

/// `process` is a number or "self". Empty if it has ended, or is not ours to see.
inline std::vector<std::string> command_line_of(std::string_view process) {
  std::ifstream line{fmt::format("/proc/{}/cmdline", process), std::ios::binary};
  std::vector<std::string> words;
  for (std::string word; std::getline(line, word, '\0');) words.push_back(word);
  return words;
}

}  // namespace gangway::detail
