// Runs the real driver, in a folder with an awkward name.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

inline bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

inline int count(const std::string& text, const std::string& part) {
  const size_t found = text.find(part);
  return found == std::string::npos ? 0 : 1 + count(text.substr(found + part.size()), part);
}

struct Result {
  int status;
  std::string out, err;
};

inline void expect_failure(const Result& result, int status, const std::string& message) {
  EXPECT_EQ(result.status, status) << result.err;
  EXPECT_PRED2(has, result.err, message);
}

inline void expect_output(const Result& result, const std::string& output) {
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.err, "");
  EXPECT_EQ(result.out, output);
}

class Workspace : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = std::filesystem::temp_directory_path() / "my cuda (1) XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder_ = pattern;
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name) << text;
  }

  std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(folder_ / name).rdbuf();
    return text.str();
  }

  Result shell(const std::string& command) const {
    const int status = std::system(
        ("ulimit -t 100; cd '" + folder_.string() + "' && { " + command + "; } >out 2>err")
            .c_str());
    return {WEXITSTATUS(status), read("out"), read("err")};
  }

  // `settings` are environment variables.
  Result cudasim(const std::string& arguments, const std::string& settings = "") const {
    return shell(settings + " '" CUDASIM_DRIVER "' " + arguments);
  }

  Result compile(const std::string& source, const std::string& options = "") const {
    write("a.cu", source);
    return cudasim("-c a.cu " + options);
  }

  Result build_and_run(const std::string& source, const std::string& options = "") const {
    write("a.cu", source);
    return cudasim("a.cu " + options + " && ./a.out");
  }

  std::string image_of(const std::string& source, const std::string& options = "") const {
    write("a.cu", source);
    expect_output(cudasim("--ptx a.cu " + options), "");
    return read("a.ptx");
  }

  std::filesystem::path folder_;
};
