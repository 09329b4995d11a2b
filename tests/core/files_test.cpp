#include <cmath>
#include <csignal>
#include <filesystem>
#include <future>
#include <map>
#include <string>
#include <vector>

#include <sys/resource.h>
#include <sys/wait.h>

#include <gangway/core/detail/json/reader.hpp>
#include <gangway/core/detail/json/writer.hpp>
#include <gangway/core/detail/os/atomic_file.hpp>
#include <gangway/core/detail/os/read_file.hpp>
#include <gangway/core/detail/os/spawn.hpp>
#include <gangway/core/detail/text.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

using namespace gangway::detail;
using support::contents_of;
using support::error_of;

namespace {

auto files_in(const support::scratch& folder) {
  return std::distance(std::filesystem::directory_iterator{folder.path()}, {});
}

/// Runs `action` in a child process, and returns its wait status.
template <class Action>
int status_of_child(Action action) {
  const pid_t child = ::fork();
  if (child == 0) ::_exit(action());
  int status = 0;
  ::waitpid(child, &status, 0);
  return status;
}

}  // namespace

TEST_CASE("lines are numbered as in an editor, with any line ending") {
  std::vector<std::string> found;
  for (const auto& [number, text] : lines_of("\xEF\xBB\xBFone\r\n\r\n  # note\n two # 2\rthree ", "list")) {
    found.push_back(fmt::format("{} {}", number, text));
  }
  CHECK(found == std::vector<std::string>{"1 one", "4 two", "5 three"});
  CHECK_CONTAINS(error_of([] { lines_of("\xFF\xFEx", "list"); }).what(), "list:1: the text is UTF-16");
}

TEST_CASE("text is split into words and parsed as numbers") {
  CHECK(words_of(" a\tbc  d ") == std::vector<std::string_view>{"a", "bc", "d"});
  CHECK(trim(" \t").empty());
  CHECK(parse_integer<int>("-12") == -12);
  for (const auto* text : {"", "1.5", "1 ", "0x1", "2147483648"}) CHECK_FALSE(parse_integer<int>(text));
  CHECK(parse_number("-1.5e1") == -15.0);
  for (const auto* text : {"", "1s", "nan", "inf", "1e999"}) CHECK_FALSE(parse_number(text));
  CHECK(excerpt("a\x1B\xFF") == R"("a\x1b\xff")");
}

TEST_CASE("reading a file names it when it is missing, a folder or too large") {
  const support::scratch folder;
  CHECK_CONTAINS(error_of([&] { read_file(folder / "absent"); }).what(), "absent: No such file");
  CHECK_CONTAINS(error_of([&] { read_file(folder.path()); }).what(), "Is a directory");
  CHECK_CONTAINS(error_of([&] { read_file(folder.write("big", "12345"), 4); }).what(), "big is over the limit of 4");
}

TEST_CASE("a named pipe that nobody writes is read only until the deadline") {
  const support::scratch folder;
  REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
  const auto failure = error_of([&] { read_file(folder / "pipe", 100, std::chrono::milliseconds{20}); });
  CHECK(failure.code() == gangway::errc::timed_out);
  auto writer = std::async(std::launch::async, [&] { write_file(folder / "pipe", "late"); });
  CHECK(read_file(folder / "pipe") == "late");
  writer.get();
}

TEST_CASE("a pipe that was left non-blocking is written and read in full") {
  auto ends = make_pipe(O_NONBLOCK);
  const std::string sent(1 << 20, 'x');
  auto writer = std::async(std::launch::async, [&] {
    const descriptor own = std::move(ends.writing);
    return write_all(own.get(), sent);
  });
  std::string taken;
  for_each_block(ends.reading, "pipe", [&](std::string_view block) { taken += block; }, std::chrono::minutes{1});
  CHECK(writer.get());
  CHECK((taken == sent));
}

TEST_CASE("a file that is replaced keeps its permissions, whatever the umask") {
  const support::scratch folder;
  const auto path = folder.write("out", "old");
  constexpr auto shared = std::filesystem::perms{0664};
  std::filesystem::permissions(path, shared);
  const mode_t before = ::umask(0077);
  write_file(path, "new");
  ::umask(before);
  CHECK(std::filesystem::status(path).permissions() == shared);
}

TEST_CASE("JSON errors name the source and the key") {
  const auto root = json_value::parse("\xEF\xBB\xBF{\"a\": {\"b\": [1, \"x\"]}}", "in.json");
  const auto items = root["a"]["b"].items();
  CHECK(items[0].integer() == 1);
  CHECK_FALSE(root.find("b"));
  CHECK_CONTAINS(error_of([&] { items[1].integer(); }).what(),
                 "in.json: a.b[1] should be a whole number, but is \"x\"");
  CHECK_CONTAINS(error_of([&] { items[0].integer(2); }).what(), "a.b[0] should be at least 2, but is 1");
  CHECK_CONTAINS(error_of([&] { root["a"]["c"]; }).what(), "in.json: a lacks the key \"c\"");
}

TEST_CASE("invalid JSON is refused, with its line where that is known") {
  const auto refusal = [](const std::string& text) {
    return std::string{error_of([&] { json_value::parse(text, "in.json"); }).what()};
  };
  for (const char* text : {"", "nul", "[", "{\"a\": [1, 2", "{\"a", "[\"\xFF\"]"}) {
    CHECK_CONTAINS(refusal(text), "in.json is not valid JSON");
  }
  for (const char* third : {"\"b\": 1,}", "\"b\" 1}", "\"b\": [1 2]}", "\"b\": True}", "\"b\": nil}", "\"b\": 01}",
                            "b: 1}", "\"b\": \"\\q\"}", "\"b\": 1}}"}) {
    CAPTURE(third);
    CHECK_CONTAINS(refusal(fmt::format("{{\r\n\"a\": [null],\r\n{}\r\n", third)), "not valid JSON at line 3:");
  }
  CHECK_CONTAINS(refusal(std::string(65, '[') + '1' + std::string(65, ']')), "over the limit of 64 levels");
}

TEST_CASE("a long key is not copied into each item below it") {
  const std::string key(100'000, 'k');
  const auto root = json_value::parse(json_object{}.add(key, std::vector{1, 2}).json, "in.json");
  CHECK(std::string{error_of([&] { root[key].items()[1].text(); }).what()}.size() < 200);
}

TEST_CASE("JSON is written from plain values") {
  const std::map<std::string, std::vector<double>> reals{{"a", {0.5, HUGE_VAL}}, {"b", {}}};
  CHECK(json_object{}.add("map", reals).add("yes", true).add("text", "x").add("none", json_object{}).json ==
        R"({"map":{"a":[0.5,null],"b":[]},"yes":true,"text":"x","none":{}})");
}

TEST_CASE("any text survives as a JSON string") {
  const std::string text = "a\"b\\c\n\x01 \xC3\xA9";
  CHECK(json_value::parse(json_string(text), "text").text() == text);
  CHECK(json_string("\xC3\xA9\xFF-\xC3") == "\"\xC3\xA9\xEF\xBF\xBD-\xEF\xBF\xBD\"");
  CHECK(json_string("\b\f\r\t\x1F/") == R"("\b\f\r\t\u001f/")");
}

TEST_CASE("a JSON string keeps valid UTF-8 and replaces each byte of an invalid sequence") {
  for (const std::string valid :
       {"\x7F", "\xC2\x80", "\xE0\xA0\x80", "\xED\x9F\xBF", "\xF0\x90\x80\x80", "\xF4\x8F\xBF\xBF"}) {
    CHECK(json_string(valid) == '"' + valid + '"');
  }
  // A stray continuation byte, overlong forms, a surrogate, a code point past U+10FFFF, and a truncated sequence.
  for (const std::string invalid :
       {"\x80", "\xC1\xBF", "\xE0\x9F\xBF", "\xF0\x8F\xBF\xBF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82"}) {
    std::string replaced;
    for (std::size_t byte = 0; byte < invalid.size(); ++byte) replaced += "\xEF\xBF\xBD";
    CHECK(json_string(invalid) == '"' + replaced + '"');
  }
}

TEST_CASE("an atomic file replaces the old one only at commit, and follows a symbolic link") {
  const support::scratch folder;
  const auto path = folder.write("out", "old");
  std::filesystem::create_symlink(path, folder / "link");
  const std::string large(1 << 20, 'x');
  atomic_file{path}.write(large);
  CHECK(contents_of(path) == "old");

  atomic_file file{folder / "link"};
  file.write("a");
  file.write(large);
  file.commit();
  CHECK((contents_of(path) == "a" + large));
  CHECK(files_in(folder) == 2);
}

TEST_CASE("a writer that is killed, or runs out of space, leaves no file") {
  const support::scratch folder;
  const std::string large(1 << 20, 'x');
  CHECK(WTERMSIG(status_of_child([&] {
          atomic_file file{folder / "out"};
          file.write(large);
          return ::raise(SIGKILL);
        })) == SIGKILL);
  CHECK(WEXITSTATUS(status_of_child([&] {
          const rlimit room{1000, 1000};
          ::setrlimit(RLIMIT_FSIZE, &room);
          std::signal(SIGXFSZ, SIG_IGN);
          try {
            write_file(folder / "out", large);
          } catch (const gangway::error&) {
            return 7;
          }
          return 0;
        })) == 7);
  CHECK(files_in(folder) == 0);
  CHECK_CONTAINS(error_of([] { write_file("/dev/full", "x"); }).what(), "cannot write /dev/full: No space left");
  CHECK_CONTAINS(error_of([&] { write_file(folder / "no/out", "x"); }).what(), "no/out: No such file");
}
