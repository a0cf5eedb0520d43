#include "half_product_limits.hpp"
#include "half_products.hpp"

namespace grader {

void set_exam(Exam& exam) { add_half_products(exam, {demand_roles}); }

}  // namespace grader
