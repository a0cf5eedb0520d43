#include "driver/headers.h"

#include <algorithm>
#include <filesystem>

#include "driver/cccl.h"
#include "driver/installation.h"
#include "driver/text.h"
#include "driver/toolkit.h"

namespace cudasim::driver {
namespace {

// Parts of paths. Clang and the C++ library may be installed anywhere.
const Arguments& library_folders() {
  static const Arguments folders = {std::string(installation::include_folder) + '/',
                                    cccl_folder() + '/',
                                    "/usr/include/",
                                    "/usr/local/include/",
                                    "/include/c++/",
                                    "/lib/clang/",
                                    "/lib64/clang/"};
  return folders;
}

// The folders that are searched last, where a toolkit may be.
Arguments system_folders(const Arguments& flags) {
  Arguments folders = {"/usr/local/include", "/usr/include"};
  for (size_t i = 0; i + 1 < flags.size(); ++i) {
    if (flags[i] == "-idirafter" || flags[i] == "-isystem") folders.push_back(flags[i + 1]);
  }
  return folders;
}

}  // namespace

bool is_library_file(const std::string& path) {
  const std::string full = full_path(path);
  return std::any_of(library_folders().begin(), library_folders().end(),
                     [&](const std::string& folder) { return contains(full, folder); });
}

// Clangs differ in whether these are globs or regular expressions. `*` is the same in both.
std::string library_ignore_list() {
  std::string list;
  for (std::string folder : library_folders()) {
    std::replace_if(
        folder.begin(), folder.end(),
        [](char c) { return c != '/' && (c == '$' || !is_name_character(c)); }, '*');
    list += "src:*" + folder + "*\n";
  }
  return list;
}

Arguments header_log_flags(const std::string& log) {
  return {"-Xclang", "-header-include-file", "-Xclang", log, "-Xclang", "-sys-header-deps"};
}

Files read_header_log(const std::string& log) {
  Files files;
  const std::string text = std::filesystem::exists(log) ? read_file(log) : "";
  for (const std::string_view line : lines_of(text)) {
    std::string path;
    for (size_t i = 0; i < line.size(); ++i) path += line[line[i] == '\\' ? ++i : i];
    files.insert(std::filesystem::absolute(path));
  }
  return files;
}

Headers::Headers(const Options& options, Workshop& workshop)
    : options_(options), stand_in_folder_(workshop.new_path(".include")), uses_cccl_(has_cccl()) {}

Arguments Headers::flags() const {
  Arguments flags = {"-isystem", installation::include_folder};
  if (uses_cccl_) flags.insert(flags.end(), {"-isystem", cccl_folder()});
  return flags + Arguments{"-isystem", stand_in_folder_} + options_.preprocessor_flags;
}

bool Headers::supply(const Diagnostics& errors, const Files& files_read) {
  std::set<std::string> names;
  for (const std::string& path : files_read) names.insert(name_in_installed_toolkit(path));
  for (const Diagnostic& error : errors) {
    if (contains(error.words, "' file not found"))
      names.emplace(before(after(error.words, "'"), "'"));
  }
  // What a toolkit's Thrust went on to include says nothing about the program.
  if (!uses_cccl_ && std::any_of(names.begin(), names.end(), is_cccl_header)) {
    fetch_cccl(options_.verbose);
    uses_cccl_ = true;
    return true;
  }
  bool supplied = false;
  for (const std::string& name : names) supplied |= supply(name);
  return supplied;
}

// CCCL is whole, so a header that it lacks is a slip of the user's.
bool Headers::supply(const std::string& name) {
  if (!is_toolkit_header(name) || is_cccl_header(name) || contains(name, "..")) return false;
  const std::filesystem::path path = std::filesystem::path(stand_in_folder_) / name;
  std::filesystem::create_directories(path.parent_path());
  write_file(path, "");
  return stand_ins_.insert(name).second;
}

// The name by which the file was included, if it is in a system's folder. A user's own header may
// share a name with one of NVIDIA's.
std::string Headers::name_in_installed_toolkit(const std::string& path) const {
  for (const std::string& folder : system_folders(options_.preprocessor_flags)) {
    const std::string start = std::filesystem::absolute(folder) / "";
    if (starts_with(path, start)) return path.substr(start.size());
  }
  return "";
}

}  // namespace cudasim::driver
