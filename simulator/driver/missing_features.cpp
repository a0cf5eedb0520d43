#include "driver/missing_features.h"

#include "driver/error.h"
#include "driver/headers.h"
#include "driver/text.h"
#include "driver/toolkit.h"

namespace cudasim::driver {
namespace {

// The name that an error says is not declared, with its namespace if one is given; else empty.
std::string undeclared_name(const std::string& words) {
  for (const char* start : {"use of undeclared identifier '", "unknown type name '",
                            "no template named '", "no member named '", "no type named '"}) {
    if (!starts_with(words, start)) continue;
    std::string name(before(after(words, start), "'"));
    if (!contains(words, "' in ") || contains(words, "' in the global namespace")) return name;
    return std::string(before(after(words, "' in namespace '"), "'")) + "::" + name;
  }
  return "";
}

// An error inside a template is the fault of the user's line that asked for it.
Position users_position(const Diagnostic& error) {
  if (!is_library_file(error.position.file)) return error.position;
  for (const Remark& note : error.notes) {
    if (!is_library_file(note.position.file)) return note.position;
  }
  return error.position;
}

}  // namespace

void refuse_missing_feature(const Diagnostic& error, bool lacks_a_header) {
  if (error.position.file.empty()) return;
  const std::string place = users_position(error).file_and_line();

  // One of the simulator's headers refuses something in these words, up to a `;`.
  const std::string refusal = "the simulator does not support ";
  if (const size_t found = error.words.rfind(refusal); found != std::string::npos) {
    const std::string feature = error.words.substr(found + refusal.size());
    throw needs_gpu(place, feature.substr(0, feature.find_first_of(";\"")));
  }

  const std::string name = undeclared_name(error.words);
  if (const std::string successor = successor_of_removed_api(name); !successor.empty()) {
    throw Error(Status::compile_error,
                place + ": error: " + name + " has been removed from CUDA; use " + successor);
  }
  if (is_advanced_api(name) || (lacks_a_header && is_toolkit_name(name)))
    throw needs_gpu(place, name);
}

}  // namespace cudasim::driver
