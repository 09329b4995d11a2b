#include <map>
#include <string>

#include <gangway/core/detail/json/reader.hpp>
#include <gangway/discovery/hostfile.hpp>
#include <gangway/discovery/script.hpp>

#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace gw = gangway;
using namespace std::chrono_literals;
using support::error_of;

namespace {

/// Text in a file whose path has spaces and accents, to be read as a hostfile, a script's output or JSON.
struct saved_text {
  explicit saved_text(std::string_view text) : file{folder.write("mes données/my list", text)} {}

  gw::host_list as_hostfile() const { return gw::discovery::hostfile{file}.discover(60s); }
  gw::host_list as_script_output() const { return gw::discovery::script{gw::command{"cat", {file}}}.discover(60s); }
  gw::detail::json_value as_json() const { return gw::detail::json_value::load(file); }

  support::scratch folder;
  std::filesystem::path file;
};

}  // namespace

TEST_CASE("host lists may have any line ending, a BOM, whitespace and comments") {
  for (const char* text : {"a:2\r\nb:1\r\n", "\uFEFFa:2\nb:1\n", "\n\na:2\n \t\nb:1\n\n", "  a : 2 \n\tb\t\n",
                           "a:2\nb:1", "# hôtes\na:2 # größer\n#c:9\nb:1\n", "# hostname\na:2\nb\n", "a:2\rb:1\r"}) {
    CAPTURE(text);
    const saved_text saved{text};
    CHECK(saved.as_hostfile() == gw::host_list{{"a", 2}, {"b", 1}});
    CHECK(saved.as_script_output() == gw::host_list{{"a", 2}, {"b", 1}});
  }
  CHECK(saved_text{"node:1\nhost\n"}.as_hostfile() == gw::host_list{{"node", 1}, {"host", 1}});
}

TEST_CASE("ambiguous host lists are refused with the line and the cause") {
  const std::map<std::string, std::string> causes{{"\r\nHOSTNAMES\r\na\r\n", ":2: \"HOSTNAMES\" looks like a heading"},
                                                  {"\xEF\xBB\xBFhost\na\n", ":1: \"host\" looks like a heading"},
                                                  {"host slots\na 2\n", ":1: unexpected \"slots\""},
                                                  {"host:slots\na:2\n", ":1: the number of slots should be"},
                                                  {"a\nnœud:2\n", ":2: \"nœud\" has a character outside ASCII"},
                                                  {"a\nb\xC2\xA0slots=2\n", "outside ASCII"},
                                                  {"a\nb\xE9\n", ":2: \"b\\xe9\" has a character outside ASCII"},
                                                  {"\xFF\xFE"
                                                   "a",
                                                   ":1: the text is UTF-16"}};
  for (const auto& cause : causes) {
    const saved_text saved{cause.first};
    for (const auto& thrown : {error_of([&] { saved.as_hostfile(); }), error_of([&] { saved.as_script_output(); })}) {
      CHECK_CONTAINS(thrown.what(), cause.second);
    }
    CHECK_CONTAINS(error_of([&] { saved.as_hostfile(); }).what(), "mes données/my list:");
  }
}

TEST_CASE("JSON may have a BOM, CRLF and extra whitespace") {
  for (const char* text :
       {R"({"é":[1]})", "\xEF\xBB\xBF{\r\n\"é\": [1]\r\n}\r\n", "\n\n {\t\"\\u00e9\" : [ 1 ] } \n\n"}) {
    CHECK(saved_text{text}.as_json().dump() == R"({"é":[1]})");
  }
}

TEST_CASE("common JSON mistakes are refused with the file and the line") {
  for (const char* text : {"{\n\"a\": 1,\n// two\n\"b\": 2\n}", "\n\n# a title\n{\"a\": 1}", "\n\ntitle\n{\"a\": 1}",
                           "{\n\"a\": 1}\n// the end\n", "{\n\"a\": 1}\n{\"a\": 2}\n",
                           "{\n\"a\": 1,\n\"b\": \"caf\xE9\"\n}", "{\r\n\"a\": 1,\r\n\"b\": \"open,\r\n\"c\": 2\r\n}",
                           "{\n\"a\": 1,\n\"b\": \"a\tb\"\n}", "{\n\"a\": 1,\n'b': 2\n}", "{\n\"a\": 1,\n“b”: 2\n}",
                           "{\n\"a\": 1,\n\"b\": \"C:\\my files\"\n}", "{\n\"a\": 1,\n\"b\": [2\n"}) {
    CAPTURE(text);
    CHECK_CONTAINS(error_of([&] { saved_text{text}.as_json(); }).what(), "my list is not valid JSON at line 3:");
  }
}
