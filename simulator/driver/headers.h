// Where headers come from. Those of an installed toolkit are never used, and one of NVIDIA's that
// the simulator lacks is replaced by an empty one, so that only using a name from it fails.
#pragma once

#include <set>
#include <string>

#include "driver/diagnostics.h"
#include "driver/options.h"
#include "driver/system.h"

namespace cudasim::driver {

using Files = std::set<std::string>;

// Whether a file is the simulator's, CCCL's, clang's or the system's, and so not the user's.
bool is_library_file(const std::string& path);

// Those files, in the form of clang's -fsanitize-ignorelist.
std::string library_ignore_list();

// The flags that make clang list the files that it reads, even if it then fails; and that list.
Arguments header_log_flags(const std::string& log);
Files read_header_log(const std::string& log);

class Headers {
 public:
  Headers(const Options& options, Workshop& workshop);

  Arguments flags() const;

  // Whether a pass missed one of NVIDIA's headers or read a toolkit's, and will not do so again.
  bool supply(const Diagnostics& errors, const Files& files_read);

  bool has_stand_ins() const { return !stand_ins_.empty(); }

 private:
  bool supply(const std::string& name);
  std::string name_in_installed_toolkit(const std::string& path) const;

  const Options& options_;
  std::string stand_in_folder_;
  std::set<std::string> stand_ins_;
  bool uses_cccl_;
};

}  // namespace cudasim::driver
