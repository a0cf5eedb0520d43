#include "backend.hpp"

namespace grader::backend {

void name_allocation(const void* /*pointer*/, const std::string& /*name*/) {}

void reverse_blocks(bool /*reversed*/) {}

std::vector<Excess> run_within(const std::vector<Limit>& /*limits*/,
                               const std::function<void()>& work) {
  work();
  return {};
}

int faults_so_far() { return 0; }
std::optional<size_t> launches_so_far() { return std::nullopt; }

}  // namespace grader::backend

bool grader::on_simulator() { return false; }

std::optional<std::string> grader::pending_write(const void* /*pointer*/, size_t /*bytes*/) {
  return std::nullopt;
}
