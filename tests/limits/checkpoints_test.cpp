#include <csignal>
#include <filesystem>
#include <string>
#include <vector>

#include <gangway/elastic/detail/state/checkpoint_folder.hpp>

#include "caps.hpp"
#include "support/scratch.hpp"

TEST_CASE(
    "a checkpoint that cannot be written is an error with its name and the cause, and leaves the previous one intact") {
  const support::scratch folder;
  const gangway::detail::checkpoint_folder checkpoints{folder.path()};
  const std::vector bytes(limits::mebibyte, std::byte{7});
  checkpoints.write({.number = 1, .bytes = bytes});
  const auto error_under = [&](limits::lowered_limit::resource which, rlim_t limit) {
    return support::error_of([&] {
      const limits::lowered_limit lowered{which, limit};
      checkpoints.write({.number = 2, .bytes = bytes});
    });
  };

  CHECK_CONTAINS(error_under(RLIMIT_NOFILE, 0).what(), "2.checkpoint: Too many open files (raise `ulimit -n`)");
  const auto previous_handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const rlim_t room : {rlim_t{0}, bytes.size() / 2, bytes.size() + 63}) {
    CHECK_CONTAINS(error_under(RLIMIT_FSIZE, room).what(), "2.checkpoint: File too large");
  }
  std::signal(SIGXFSZ, previous_handler);

  CHECK(std::distance(std::filesystem::directory_iterator{folder.path()}, {}) == 1);
  CHECK((checkpoints.read(1).bytes == bytes));
}

TEST_CASE("a checkpoint that declares a terabyte is refused before any memory is allocated") {
  const support::scratch folder;
  const gangway::detail::checkpoint_folder checkpoints{folder.path()};
  checkpoints.write({.number = 1});
  std::string file = support::contents_of(checkpoints.file_of(1));
  file[24 + 5] = 1;
  folder.write(checkpoints.file_of(1).filename().string(), file);
  const limits::capped cap;
  CHECK_CONTAINS(support::error_of([&] { checkpoints.read(1); }).what(), "is damaged: its length is wrong");
}
