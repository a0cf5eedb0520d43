#include "driver/linking.h"

#include <iostream>
#include <set>

#include "driver/installation.h"
#include "driver/text.h"
#include "driver/toolkit.h"

namespace cudasim::driver {

void write_stubs(const Arguments& objects, const std::string& stubs, Workshop& workshop) {
  const std::string symbols =
      Process(Arguments{"nm", "--undefined-only", "--portability"} + objects, workshop)
          .wait()
          .messages;
  std::set<std::string> names;
  for (const std::string_view line : lines_of(symbols)) {
    const std::string name(before(line, " U"));
    if (name == leading_name(line) && is_toolkit_name(name)) names.insert(name);
  }
  std::string code = "void cudasim_missing_function(const char*);\n";
  for (const std::string& name : names) {
    code +=
        "__attribute__((weak)) void " + name + "(void) { cudasim_missing_function(__func__); }\n";
  }
  run_or_fail(
      {installation::linker, "-x", "c", "-fPIC", "-c", workshop.new_file(".c", code), "-o", stubs},
      workshop);
}

// Most programs need no stub, and should not wait for them.
void link_program(const Arguments& objects, const std::string& program, const Options& options,
                  Workshop& workshop) {
  const Arguments command = Arguments{installation::linker} + options.host_flags + objects +
                            options.linker_flags +
                            Arguments{installation::runtime, "-pthread", "-ldl", "-o", program};
  const Outcome outcome = Process(command, workshop).wait();
  if (outcome.succeeded) {
    std::cerr << outcome.messages;
    return;
  }
  const std::string stubs = workshop.new_path(".o");
  write_stubs(objects, stubs, workshop);
  run_or_fail(command + Arguments{stubs}, workshop);
}

}  // namespace cudasim::driver
