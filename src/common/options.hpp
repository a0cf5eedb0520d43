// A lesson's command line.
#pragma once

#include <algorithm>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "files.hpp"
#include "shape.hpp"
#include "status.hpp"
#include "text.hpp"

namespace ladder {

struct Option {
  enum Kind { flag, value, input_file, output_file, input_folder };

  Option(const char* name, Kind kind, std::string help, std::string fallback = "")
      : name(name), kind(kind), help(std::move(help)), fallback(std::move(fallback)) {}

  // A folder from which the lesson reads `files`. Without the option it is data/`shipped`.
  static Option folder(const char* name, std::string help, std::string shipped,
                       std::vector<std::string> files) {
    Option option(name, input_folder, std::move(help), std::move(shipped));
    option.files = std::move(files);
    return option;
  }

  // --part, for a lesson with several topics. `names` are in reading order.
  static Option parts(std::vector<std::string> names) {
    Option option("--part", value, "");
    option.choices = std::move(names);
    option.help = "run only this part: " + option.listed_choices();
    return option;
  }

  // Says that a part uses these options. One that any part claims is refused with the other parts.
  Option uses(const std::string& part, const std::vector<std::string>& options) const {
    if (!takes(part)) throw std::logic_error(name + " does not list " + part);
    Option parts = *this;
    for (const std::string& option : options) parts.users[option].push_back(part);
    return parts;
  }

  bool takes(const std::string& word) const {
    return choices.empty() || std::count(choices.begin(), choices.end(), word) > 0;
  }

  std::string listed_choices() const {
    std::string list;
    for (const std::string& choice : choices) list += (list.empty() ? "" : ", ") + choice;
    return list;
  }

  std::string name;
  Kind kind;
  std::string help;
  std::string fallback;  // the value when the option is not given, if there is one
  std::vector<std::string> files;
  std::vector<std::string> choices;  // the only values that it takes, if there are any
  std::map<std::string, std::vector<std::string>> users;  // of --part: the parts that use an option
};

// What --size means to a lesson, and its value when it is not given.
struct Sizes {
  std::string meaning;
  Shape quick;  // for --quick and the simulator
  Shape usual;
  Shape full;  // for --full, which `ladder bench` passes
  size_t longest_side = INT_MAX;
};

// Reads "4096", "2^28" or "300x200". One number stands for every side.
inline Shape parse_shape(const std::string& text, const Sizes& sizes) {
  const auto refuse = [&](const std::string& why) { return BadInput("--size " + text + why); };
  const auto whole_number = [&](std::string_view digits) {
    size_t number = 0;
    const char *const begin = digits.data(), *const end = begin + digits.size();
    const auto [stop, error] = std::from_chars(begin, end, number);
    if (error == std::errc::result_out_of_range) return SIZE_MAX;
    if (error != std::errc() || stop != end || number == 0) {
      throw refuse(" is not a positive whole number; try --size " + sizes.quick.text());
    }
    return number;
  };

  const size_t rank = sizes.usual.sides.size();
  std::string_view rest = text;
  if (rank == 3 && rest.size() > 2 && rest.substr(rest.size() - 2) == "^3") rest.remove_suffix(2);

  std::vector<size_t> sides;
  for (bool more = true; more;) {
    const size_t cross = rest.find_first_of("xX");
    const std::string_view side = rest.substr(0, cross);
    sides.push_back(side.substr(0, 2) == "2^"
                        ? size_t{1} << std::min<size_t>(whole_number(side.substr(2)), 63)
                        : whole_number(side));
    more = cross != std::string_view::npos;
    if (more) rest.remove_prefix(cross + 1);
  }
  if (sides.size() == 1) sides.resize(rank, size_t{sides[0]});
  if (sides.size() != rank) throw refuse(" should give " + sizes.meaning);

  double count = 1;
  for (const size_t side : sides) {
    if (side > sizes.longest_side) {
      throw refuse(format(" is too large: this lesson's limit is %zu", sizes.longest_side));
    }
    count *= static_cast<double>(side);
  }
  if (count > 0x1p48) throw refuse(" is too large: no GPU's memory holds it");
  return Shape(sides);
}

class Options {
 public:
  // Throws BadInput for anything wrong, so that the lesson stops before it does any work.
  Options(const std::string& lesson, const Sizes& sizes, std::vector<Option> own,
          const std::vector<std::string>& words)
      : known_(std::move(own)) {
    // An output that the user does not name must never land on a file of theirs.
    for (Option& option : known_) {
      if (option.kind != Option::output_file || option.fallback.empty()) continue;
      option.fallback = "ladder-output/" + lesson + "/" + option.fallback;
    }
    known_.insert(
        known_.end(),
        {{"--size", Option::value, sizes.meaning + " (default " + sizes.usual.text() + ")"},
         {"--quick", Option::flag, "a small run (" + sizes.quick.text() + ")"},
         {"--full", Option::flag, "the benchmark's size (" + sizes.full.text() + ")"},
         {"--json", Option::output_file, "also write the results to this file"},
         {"--no-bugs", Option::flag, "leave out planted bugs, for compute-sanitizer"},
         {"--help", Option::flag, "show this text"}});
    read(words);
    if (has("--help")) return;
    if (has("--quick") && has("--full")) throw BadInput("pass --quick or --full, not both");
    if (has("--part")) refuse_options_of_other_parts();
    if (has("--size")) size_ = parse_shape(text("--size"), sizes);
    prepare_outputs();
  }

  bool has(const std::string& name) const { return given_.count(name) != 0; }
  const std::optional<Shape>& size() const { return size_; }

  std::string text(const std::string& name) const {
    return has(name) ? given_.at(name) : find(name).fallback;
  }

  // Whether the option is that choice, or is not given.
  bool allows(const std::string& name, const std::string& choice) const {
    if (!find(name).takes(choice)) throw std::logic_error(name + " does not list " + choice);
    return !has(name) || text(name) == choice;
  }

  std::string folder(const std::string& name) const {
    if (has(name)) return text(name);
    const Option& option = find(name);
    const std::filesystem::path file = shipped_file(option.fallback + "/" + option.files.at(0));
    return file.parent_path().string();
  }

  double number(const std::string& name, double least, double most) const {
    const std::string digits = text(name);
    char* stop = nullptr;
    const double number = std::strtod(digits.c_str(), &stop);
    if (*stop == '\0' && number >= least && number <= most) return number;
    throw BadInput(format("%s %s is not a number from %.10g to %.10g", name.c_str(), digits.c_str(),
                          least, most));
  }

  int integer(const std::string& name, int least, int most) const {
    const double value = number(name, least, most);
    if (static_cast<int>(value) == value) return static_cast<int>(value);
    throw BadInput(name + " " + text(name) + " is not a whole number");
  }

  std::string help() const {
    std::string lines;
    for (const Option& option : known_) {
      const bool is_folder = option.kind == Option::input_folder;
      const char* value = option.kind == Option::flag    ? ""
                          : option.kind == Option::value ? " VALUE"
                          : is_folder                    ? " FOLDER"
                                                         : " FILE";
      const std::string fallback = (is_folder ? "data/" : "") + option.fallback;
      lines += format("  %-20s %s", (option.name + value).c_str(), option.help.c_str());
      lines += fallback.empty() ? "\n" : " (default " + fallback + ")\n";
    }
    return lines;
  }

 private:
  const Option& find(const std::string& name) const {
    for (const Option& option : known_) {
      if (option.name == name) return option;
    }
    throw BadInput("unknown option " + name + "; --help lists them");
  }

  // Takes "--name value" and "--name=value".
  void read(const std::vector<std::string>& words) {
    for (size_t i = 0; i < words.size(); ++i) {
      const size_t equals = words[i].find('=');
      const Option& option = find(words[i] == "-h" ? "--help" : words[i].substr(0, equals));
      std::string value;
      if (equals != std::string::npos) {
        if (option.kind == Option::flag) throw BadInput(option.name + " takes no value");
        value = words[i].substr(equals + 1);
      } else if (option.kind != Option::flag && i + 1 < words.size()) {
        if (words[i + 1].substr(0, 2) != "--") value = words[++i];
      }
      if (option.kind != Option::flag && value.empty()) {
        throw BadInput(option.name + " needs a value");
      }
      if (!option.takes(value)) {
        throw BadInput(option.name + " " + value + " is not one of: " + option.listed_choices());
      }
      given_[option.name] = value;
    }
  }

  void refuse_options_of_other_parts() const {
    const std::string part = text("--part");
    for (const auto& [option, users] : find("--part").users) {
      if (!has(option) || std::count(users.begin(), users.end(), part) > 0) continue;
      throw BadInput(format("--part %s does not use %s; leave out --part, or pass --part %s",
                            part.c_str(), option.c_str(), users[0].c_str()));
    }
  }

  void prepare_outputs() const {
    for (const Option& output : known_) {
      const std::string path = text(output.name);
      if (output.kind != Option::output_file || path.empty()) continue;
      for (const Option& other : known_) {
        const bool is_file = other.kind == Option::input_file || other.kind == Option::output_file;
        if (is_file && &other != &output && same_file(path, text(other.name))) {
          throw BadInput(output.name + " and " + other.name + " both name " + path);
        }
        for (const std::string& file : other.files) {
          const std::string input = folder(other.name) + "/" + file;
          if (same_file(path, input)) throw BadInput(output.name + " would overwrite " + input);
        }
      }
      if (!has(output.name)) make_folder_for(path);
      check_writable(path);
    }
  }

  static bool same_file(const std::string& one, const std::string& other) {
    namespace fs = std::filesystem;
    std::error_code missing;
    return !other.empty() &&
           (fs::equivalent(one, other, missing) ||
            fs::absolute(one).lexically_normal() == fs::absolute(other).lexically_normal());
  }

  std::vector<Option> known_;
  std::map<std::string, std::string> given_;
  std::optional<Shape> size_;
};

}  // namespace ladder
