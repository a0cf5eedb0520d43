#include "driver/ir/module.h"

#include <algorithm>
#include <cctype>

#include "driver/text.h"

namespace cudasim::driver::ir {

Module::Module(std::string_view text) {
  bool in_function = false;
  for (const std::string_view line : lines_of(text)) {
    if (line.empty() || line.front() == ';') continue;
    if (starts_with(line, "  phi void "))
      continue;  // clang 14's slip, in `c ? __syncthreads() : ...`
    if (in_function) {
      in_function = line != "}";
      if (in_function) functions.back().body.emplace_back(line);
    } else if (starts_with(line, "define ")) {
      functions.push_back({std::string(first_symbol(line)), std::string(line), {}});
      in_function = true;
    } else if (line.front() != '!') {
      globals.emplace_back(line);
    } else if (std::isdigit(line[1])) {
      const size_t node = leading_number(line.substr(1));
      metadata.resize(std::max(metadata.size(), node + 1));
      metadata[node] = after(line, " = ");
    } else {
      named_metadata.emplace_back(line);
    }
  }
}

std::string Module::text() const {
  std::string text;
  const auto add = [&](const std::vector<std::string>& lines) {
    for (const std::string& line : lines) text.append(line) += '\n';
  };
  add(globals);
  for (const Function& function : functions) {
    text.append(function.head) += '\n';
    add(function.body);
    text += "}\n";
  }
  add(named_metadata);
  for (size_t node = 0; node < metadata.size(); ++node) {
    text += '!' + std::to_string(node) + " = " + metadata[node] + '\n';
  }
  return text;
}

void Module::declare(const std::string& declaration) {
  if (std::find(globals.rbegin(), globals.rend(), declaration) == globals.rend()) {
    globals.push_back(declaration);
  }
}

std::string_view first_symbol(std::string_view text) {
  const std::string_view rest = after(text, "@");
  if (starts_with(rest, "\"")) return before(rest.substr(1), "\"");
  return rest.substr(0, rest.find_first_of("(), "));
}

static std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> items;
  size_t start = 0, end = 0;
  for (int depth = 0; end < text.size(); ++end) {
    const char c = text[end];
    if (c == '"') end = std::min(text.find('"', end + 1), text.size() - 1);
    if (c == '(' || c == '[' || c == '{' || c == '<') ++depth;
    if ((c == ')' || c == ']' || c == '}' || c == '>') && --depth < 0) break;
    if (c == separator.front() && depth == 0) {
      items.push_back(text.substr(start, end - start));
      start = end + separator.size();
    }
  }
  if (end > start) items.push_back(text.substr(start, end - start));
  return items;
}

std::vector<std::string_view> list_items(std::string_view text) { return split(text, ", "); }

std::vector<std::string_view> words(std::string_view text) { return split(text, " "); }

std::string_view type_of(std::string_view operand) {
  const auto all = words(operand);
  size_t length = all.front().size();
  for (size_t i = 1; i < all.size() && matches_any(all[i], "(* addrspace(*"); ++i) {
    length += 1 + all[i].size();
  }
  return operand.substr(0, length);
}

std::string_view callee(std::string_view instruction) {
  const std::string_view start = before(instruction, "@"), name = first_symbol(instruction);
  if (name.empty() || !contains(start, " call ") || contains(start, " asm ")) return {};
  const std::string_view rest = after(instruction.substr(start.size()), name);
  return starts_with(rest, "(") || starts_with(rest, "\"(") ? name : std::string_view();
}

std::vector<std::string_view> arguments(std::string_view instruction) {
  return list_items(after(after(instruction, "@"), "("));
}

void replace_uses(std::string& line, const std::string& symbol, const std::string& replacement) {
  for (size_t found = line.find(symbol, 1); found != std::string::npos;) {
    const char next = line[found + symbol.size()];
    const bool is_whole = !is_name_character(next) && next != '.';
    if (is_whole) line.replace(found, symbol.size(), replacement);
    found = line.find(symbol, found + (is_whole ? replacement.size() : 1));
  }
}

long debug_node(std::string_view line) {
  const std::string_view number = after(line, "!dbg !");
  return number.empty() ? -1 : leading_number(number);
}

std::string debug_suffix(long node) { return node < 0 ? "" : ", !dbg !" + std::to_string(node); }

}  // namespace cudasim::driver::ir
