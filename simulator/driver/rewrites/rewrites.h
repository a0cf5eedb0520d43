// The few things that nvcc accepts and clang refuses, or takes otherwise. A file is rewritten only
// where it has one of them, and clang then reads the copy under the original's name.
#pragma once

#include <map>
#include <string>

#include "driver/diagnostics.h"
#include "driver/headers.h"
#include "driver/rewrites/source_file.h"
#include "driver/system.h"

namespace cudasim::driver {

// Each changes the construct at `offset`. False if there is none, or it has been changed before.
using Rewrite = bool (*)(SourceFile& file, size_t offset);
bool rewrite_launch(SourceFile& file, size_t offset);
bool rewrite_spaced_chevrons(SourceFile& file, size_t offset);
bool rewrite_alignas(SourceFile& file, size_t offset);
bool rewrite_shared_variable(SourceFile& file, size_t offset);
bool rewrite_register_names(SourceFile& file, size_t offset);

bool rewrite_reference_casts(SourceFile& file);

class Rewrites {
 public:
  explicit Rewrites(Workshop& workshop) : workshop_(workshop) {}

  // Whether any of the errors led to a change.
  bool mend(const Diagnostics& errors, const Files& files_read);

  // The same for what clang accepts, so that no error points to it.
  bool mend_casts(const Files& files_read);

  Arguments flags() const;

 private:
  bool mend(const Diagnostic& error, const Files& files_read);
  bool mend_in_macro(Rewrite rewrite, const SourceFile& file, size_t offset,
                     const Files& files_read, int depth);
  SourceFile& open(const std::string& path);

  Workshop& workshop_;
  std::map<std::string, SourceFile> files_;
};

}  // namespace cudasim::driver
