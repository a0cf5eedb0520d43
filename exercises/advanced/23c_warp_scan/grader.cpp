#include "scan_cases.hpp"

void grader::set_exam(Exam& exam) { add_scans(exam, 20'011, 1 << 20, demand_shuffles); }
