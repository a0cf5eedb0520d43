#include "scan_cases.hpp"

void grader::set_exam(Exam& exam) { add_scans(exam, 66'001, 1 << 23, demand_whole_blocks); }
