// Printing for people: wrapped to fit a terminal, and left as it is in a pipe or a file.
#pragma once

#include "runner/words.hpp"

namespace runner {

// Breaks long lines between words. Code, indented by four, is left alone.
std::string wrapped(const std::string& text, size_t width);

// To stdout.
void show(const std::string& text);

// Our own remarks go to stderr.
void say(const std::string& remark);

// Markdown, with code indented and not fenced. For a terminal, each paragraph becomes one line,
// which show() breaks afresh.
std::string as_plain_text(const std::string& markdown);

// A path as the learner would type it from here.
std::string short_path(const fs::path& path);

}  // namespace runner
