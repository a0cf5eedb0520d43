// Puts a verdict into words. Nothing reads them back.
#pragma once

#include "runner/judge/verdict.hpp"

namespace runner {

const char* name_of(Result result);

// A whole report is each stage's, and then the closing remark.
std::string report_of_last_stage(const Verdict& verdict);
std::string closing_remark(const Verdict& verdict);
std::string report_of(const Verdict& verdict);

// One line on why it did not pass, for a table.
std::string reason_of(const Verdict& verdict);

std::string describe_race(const Race& race);

}  // namespace runner
