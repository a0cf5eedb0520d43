#include "backend.hpp"

namespace grader::backend {

void name_allocation(const void* /*pointer*/, const std::string& /*name*/) {}
std::string line_of_allocation(const void* /*pointer*/) { return ""; }

void reverse_blocks(bool /*reversed*/) {}

Observation observe(const std::vector<Limit>& /*limits*/, const std::function<void()>& work) {
  work();
  return {};
}

int faults_so_far() { return 0; }

}  // namespace grader::backend

bool grader::on_simulator() { return false; }

std::optional<std::string> grader::pending_write(const void* /*pointer*/, size_t /*bytes*/) {
  return std::nullopt;
}
