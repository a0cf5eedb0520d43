// Reading and writing whole files, with errors that name the file and the cause.
#pragma once

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "status.hpp"
#include "text.hpp"

namespace ladder {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

inline BadInput file_error(const char* action, const std::string& path, int error = errno) {
  return BadInput(format("cannot %s %s: %s", action, path.c_str(), std::strerror(error)));
}

// Reads a file or a pipe, refusing one longer than `most_bytes`.
inline std::vector<uint8_t> read_file(const std::string& path, size_t most_bytes) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) throw file_error("read", path);
  const auto check_length = [&](size_t length) {
    if (length <= most_bytes) return;
    throw BadInput(path + " is larger than the limit of " + byte_size(most_bytes));
  };

  std::vector<uint8_t> bytes;
  std::error_code length_unknown;
  if (const auto length = std::filesystem::file_size(path, length_unknown); !length_unknown) {
    check_length(length);
    bytes.reserve(length);
  }
  std::vector<uint8_t> chunk(1 << 16);
  while (const size_t length = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    check_length(bytes.size() + length);
    bytes.insert(bytes.end(), chunk.data(), chunk.data() + length);
  }
  if (std::ferror(file.get())) throw file_error("read", path);
  return bytes;
}

// Where write_file puts the contents until they are complete. Pipes, devices and links are written
// in place, because a rename would replace them.
inline std::string draft_path(const std::string& path) {
  std::error_code ignored;
  const auto status = std::filesystem::symlink_status(path, ignored);
  return exists(status) && !is_regular_file(status) ? path : path + ".ladder-draft";
}

inline void make_folder_for(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw file_error("make the folder", folder.string(), error.value());
}

// Lets a lesson refuse a bad output path before it does the work.
inline void check_writable(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw file_error("write", path, EISDIR);
  const std::string draft = draft_path(path);
  if (draft == path) return;
  if (!File(std::fopen(draft.c_str(), "wb"))) throw file_error("write", path);
  std::remove(draft.c_str());
}

// Leaves either the old file or the whole new one, never a part.
inline void write_file(const std::string& path, std::string_view contents) {
  const std::string draft = draft_path(path);
  File file(std::fopen(draft.c_str(), "wb"));
  const bool written =
      file && std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size() &&
      std::fclose(file.release()) == 0 &&
      (draft == path || std::rename(draft.c_str(), path.c_str()) == 0);
  if (written) return;
  const int error = errno;
  if (draft != path) std::remove(draft.c_str());
  throw file_error("write", path, error);
}

// The path of a file in the course's data/ folder, looked for above this header's source, the
// program and the working folder.
inline std::string shipped_file(const std::string& name) {
  std::error_code ignored;
  for (const char* start : {__FILE__, "/proc/self/exe", "."}) {
    auto folder = std::filesystem::canonical(start, ignored);
    for (; folder.has_relative_path(); folder = folder.parent_path()) {
      if (is_regular_file(folder / "data" / name, ignored))
        return (folder / "data" / name).string();
    }
  }
  throw BadInput("cannot find data/" + name + "; run from the course's folder");
}

}  // namespace ladder
