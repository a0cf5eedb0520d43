// One source file on its way through clang.
#pragma once

#include <string>

#include "driver/clang.h"
#include "driver/headers.h"
#include "driver/image.h"
#include "driver/rewrites/rewrites.h"

namespace cudasim::driver {

enum class Language { c, cpp, cuda };

// Where clang fails for want of a header, or refuses what nvcc accepts, the cause is mended and the
// file compiled again. Otherwise its errors are shown, and Error is thrown.
class Compilation {
 public:
  Compilation(std::string source, Language language, const Options& options, const Clang& clang,
              Workshop& workshop);

  // The host's object, and for CUDA a second one with the image.
  const Arguments& objects() const { return objects_; }
  const std::string& image_text() const { return image_.text; }
  const Files& files_read() const { return files_read_; }

 private:
  struct Pass;

  bool try_plain(bool is_c);
  bool try_cuda();
  bool finish(Pass& pass);
  [[noreturn]] void fail(const Diagnostics& diagnostics) const;
  std::string key() const;

  const std::string source_;
  const Options& options_;
  const Clang& clang_;
  Workshop& workshop_;
  Headers headers_;
  Rewrites rewrites_;
  Files files_read_;
  Image image_;
  Arguments objects_;
};

}  // namespace cudasim::driver
