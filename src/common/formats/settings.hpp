// A model's JSON files, read so that every refusal names the file and the field. `Needs: json`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../status.hpp"
#include "../text.hpp"
#include "plain_text.hpp"

namespace ladder {

inline std::string read_model_text(const std::string& path) {
  std::string text = read_text(path, /*most_bytes=*/size_t{32} << 20);
  if (text.rfind("version https://git-lfs", 0) == 0) {
    throw BadInput(path + " is a Git LFS pointer; run `git lfs pull` or download the file");
  }
  return text;
}

// A whole file, or one value in it. A field that is null counts as missing, as in Python.
class Setting {
 public:
  using Json = nlohmann::json;

  static Setting parse(std::string_view text, const std::string& file) {
    if (text.empty()) throw BadInput(file + " is empty");
    std::shared_ptr<const Json> root;
    try {
      root = std::make_shared<const Json>(Json::parse(text));
    } catch (const Json::parse_error& error) {
      if (error.byte > text.size()) throw BadInput(file + " ends too soon; was it cut off?");
      const std::string reason = error.what();  // "[id] parse error at line 3, column 1: ..."
      const size_t start = reason.find(']') + 1, end = reason.find("; last read");
      throw BadInput(file + " is not JSON:" + reason.substr(start, end - start));
    } catch (const Json::out_of_range&) {
      throw BadInput(file + " holds a number that is too large");
    }
    if (!root->is_object()) throw BadInput(file + " is not a JSON object");
    return {root, file, ""};
  }

  static Setting read(const std::string& path) { return parse(read_model_text(path), path); }

  static Setting read_if_there(const std::string& path) {
    std::error_code ignored;  // a broken link is there, and reading it says what is wrong
    const bool there = exists(std::filesystem::symlink_status(path, ignored));
    return there ? read(path) : Setting(nullptr, path, "");
  }

  explicit operator bool() const { return value_ && !value_->is_null(); }
  bool is_text() const { return value_ && value_->is_string(); }
  bool is_list() const { return value_ && value_->is_array(); }
  const std::string& file() const { return file_; }

  // This setting if it is there, and otherwise the other.
  Setting otherwise(const Setting& other) const { return *this ? *this : other; }

  Setting operator[](const std::string& key) const {
    const bool there = is_object() && value_->contains(key);
    return inner(there ? &value_->at(key) : nullptr, (path_.empty() ? "" : ".") + key);
  }

  // The fields of an object, or the items of a list. A missing one has none.
  std::vector<std::string> keys() const {
    std::vector<std::string> keys;
    if (!is_object()) return keys;
    for (const auto& field : value_->items()) keys.push_back(field.key());
    return keys;
  }

  std::vector<Setting> items() const {
    std::vector<Setting> items;
    if (!*this) return items;
    if (!is_list()) refuse("a list");
    for (const Json& item : *value_) items.push_back(inner(&item, format("[%zu]", items.size())));
    return items;
  }

  // Of a list or an object, whichever it is.
  std::vector<Setting> values() const {
    if (is_list()) return items();
    std::vector<Setting> values;
    for (const std::string& key : keys()) values.push_back((*this)[key]);
    return values;
  }

  bool has_null(const std::string& key) const {
    return is_object() && value_->contains(key) && value_->at(key).is_null();
  }

  const std::string& text() const {
    if (!is_text()) refuse("text");
    return value_->get_ref<const std::string&>();
  }

  bool flag(bool if_missing = false) const {
    if (*this && !value_->is_boolean()) refuse("true or false");
    return *this ? value_->get<bool>() : if_missing;
  }

  double number(double least, double most) const {
    if (!is_number_within(least, most)) refuse(format("a number from %g to %g", least, most));
    return value_->get<double>();
  }

  int whole_number(int least, int most) const {
    if (!is_number_within(least, most) || value_->get<int>() != value_->get<double>()) {
      refuse(format("a whole number from %d to %d", least, most));
    }
    return value_->get<int>();
  }

  bool is(const Json& value) const { return value_ && *value_ == value; }

  // For what would change the result and is not implemented: it must be missing, or one of these.
  void allow_only(const std::vector<Json>& choices, const std::string& why) const {
    if (!*this || std::count(choices.begin(), choices.end(), *value_) != 0) return;
    refuse((choices.empty() ? "none" : choices.front().dump()) + "; " + why);
  }

  [[noreturn]] void refuse(const std::string& expected) const {
    throw BadInput(file_ + ": " + path_ + " is " + description() + ", expected " + expected);
  }

 private:
  Setting(std::shared_ptr<const Json> value, std::string file, std::string path)
      : value_(std::move(value)), file_(std::move(file)), path_(std::move(path)) {}

  // It shares the ownership of the whole file.
  Setting inner(const Json* value, const std::string& step) const {
    return {{value_, value}, file_, path_ + step};
  }

  bool is_object() const {
    if (*this && !value_->is_object()) refuse("an object");
    return static_cast<bool>(*this);
  }

  bool is_number_within(double least, double most) const {
    return value_ && value_->is_number() && value_->get<double>() >= least &&
           value_->get<double>() <= most;
  }

  std::string description() const {
    if (!value_) return "missing";
    if (is_text()) return shown(value_->get_ref<const std::string&>());
    if (is_list()) return format("a list of %zu", value_->size());
    return value_->is_object() ? "an object" : value_->dump();
  }

  std::shared_ptr<const Json> value_;
  std::string file_, path_;
};

}  // namespace ladder
