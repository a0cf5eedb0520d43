// Copies of the shipped models, with changes.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include "common/files.hpp"
#include "common/formats/settings.hpp"

// `changes` is a JSON object that maps a file's name to the fields to set in it.
inline void change_files(const std::string& folder, const std::string& changes) {
  const auto files = nlohmann::json::parse(changes);
  for (const auto& file : files.items()) {
    const std::string path = folder + "/" + file.key();
    auto fields =
        nlohmann::json::parse(std::filesystem::exists(path) ? ladder::read_model_text(path) : "{}");
    fields.merge_patch(file.value());
    ladder::write_file(path, fields.dump());
  }
}

inline std::string changed_copy(const std::string& shipped, const std::string& changes = "{}") {
  namespace fs = std::filesystem;
  std::string folder = "changed_" + shipped;
  fs::remove_all(folder);
  fs::create_directory(folder);
  fs::copy(fs::path(ladder::shipped_file(shipped + "/config.json")).parent_path(), folder);
  change_files(folder, changes);
  return folder;
}
