#include <csignal>
#include <filesystem>
#include <string>
#include <vector>

#include <gangway/elastic/detail/state/checkpoint_folder.hpp>
#include <gangway/elastic/detail/state/checkpoint_format.hpp>

#include "caps.hpp"
#include "support/scratch.hpp"

TEST_CASE(
    "a checkpoint that cannot be written is an error with its name and the cause, and leaves the previous one intact") {
  const support::scratch folder;
  const gangway::detail::checkpoint_folder checkpoints{{.folder = folder.path()}, "[u8]"};
  const std::vector bytes(limits::mebibyte, std::byte{7});
  checkpoints.write({.bytes = bytes}, {.number = 1});
  const auto first = checkpoints.newest()->path;
  const auto error_under = [&](limits::lowered_limit::resource which, rlim_t limit) {
    return support::error_of([&] {
      const limits::lowered_limit lowered{which, limit};
      checkpoints.write({.bytes = bytes}, {.number = 2});
    });
  };

  CHECK_CONTAINS(error_under(RLIMIT_NOFILE, 0).what(), folder.path().string() + ": Too many open files (raise `ulimit");
  const auto previous_handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const rlim_t room : {rlim_t{0}, bytes.size() / 2, file_size(first) - 1}) {
    CHECK_CONTAINS(error_under(RLIMIT_FSIZE, room).what(), "2.checkpoint: File too large");
  }
  std::signal(SIGXFSZ, previous_handler);

  CHECK(std::distance(std::filesystem::directory_iterator{folder.path()}, {}) == 1);
  CHECK((gangway::detail::read_checkpoint(first).value.bytes == bytes));
}

TEST_CASE("a checkpoint that declares a huge value or header is refused before any memory is allocated") {
  const support::scratch folder;
  const gangway::detail::checkpoint_folder checkpoints{{.folder = folder.path()}, "{}"};
  checkpoints.write({}, {.number = 1});
  const std::string good = support::contents_of(checkpoints.newest()->path);
  const auto refusal = [&](char format, std::size_t offset) {
    std::string file = good;
    file[8] = format;
    file[offset] = 0x7f;
    const auto path = folder.write("changed", file);
    const limits::capped cap;
    return support::error_of([&] { gangway::detail::read_checkpoint(path); });
  };
  CHECK_CONTAINS(refusal(1, 24 + 5).what(), "is damaged: its length is wrong");
  CHECK_CONTAINS(refusal(2, 24 + 5).what(), "is damaged: the checksum of its header is wrong");
  CHECK_CONTAINS(refusal(2, 56 + 3).what(), "is damaged: its header is too long");
  CHECK_CONTAINS(refusal(2, 60 + 3).what(), "is damaged: its header is too long");
}
