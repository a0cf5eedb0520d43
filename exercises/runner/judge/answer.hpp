// The file being graded. Compilers see a copy of it, in UTF-8 and under a plain name, so neither
// its encoding, nor its name, nor a save in the meantime changes the verdict.
#pragma once

#include "runner/process.hpp"

namespace runner {

struct UnreadableAnswer : BadInput {
  using BadInput::BadInput;
};

class Answer {
 public:
  // `name` is what reports call it.
  Answer(const fs::path& file, std::string name);

  const std::string& name() const { return name_; }
  const std::string& bytes() const { return bytes_; }
  const std::string& text() const { return text_; }

  const fs::path& scratch_folder() const { return scratch_.path(); }
  // What a compiler is given in place of the file.
  Words compiler_words() const;
  // Gives the files that a message mentions the names that the learner knows.
  std::string with_own_names(const std::string& message) const;

 private:
  std::string name_, bytes_, text_;
  ScratchFolder scratch_;
  fs::path copy_ = scratch_.path() / "ladder_answer.cu";
  fs::path neighbours_ = scratch_.path() / "ladder_beside";  // a link to the original's folder
};

// Whether solve() is absent or has an empty body. Words decide only where nothing can be run.
bool plainly_does_nothing(std::string_view source);

}  // namespace runner
