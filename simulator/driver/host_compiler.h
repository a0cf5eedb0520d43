// The calls to g++ or clang++. Each throws Error if it fails, after the compiler has said why.
#pragma once

#include <string>

#include "options.h"
#include "system.h"

namespace cudasim::compiler {

enum class Language { c, cpp, cuda_for_host, cuda_for_device };

class HostCompiler {
 public:
  HostCompiler(const Options& options, ScratchFolder& scratch)
      : options_(options), scratch_(scratch) {}

  std::string preprocess(const std::string& source, Language language);
  void compile(const std::string& preprocessed, Language language, const std::string& object);
  void link(const Arguments& objects, const std::string& program);

 private:
  struct Result {
    bool succeeded;
    std::string output, messages;
  };

  Result run(std::initializer_list<Arguments> parts);
  static void report(const Result& result);
  Arguments standard(Language language) const;

  const Options& options_;
  ScratchFolder& scratch_;
};

}  // namespace cudasim::compiler
