#include "runtime/registration.h"

#include "runtime/allocation.h"
#include "runtime/api_call.h"

extern "C" __attribute__((weak)) const char __start_cudasim_managed[], __stop_cudasim_managed[];

namespace cudasim {
namespace {

// As clang lays it out. In place of a GPU's binary it has the key of an image.
struct FatBinary {
  int magic, version;
  const char* key;
};

struct DeviceName {
  const char *image, *symbol;

  Image& its_image() const { return machine().program.images().at(image); }
};

struct DeviceNames : std::unordered_map<const void*, DeviceName> {};

const DeviceName* device_name_of(const void* address) {
  const DeviceNames& names = machine().part<DeviceNames>();
  const auto found = names.find(address);
  return found == names.end() ? nullptr : &found->second;
}

template <class Load>
auto refusing_bad_ptx(Load load) {
  try {
    return load();
  } catch (const ptx::SyntaxError& error) {
    unsupported(error.what());
  }
}

Variable* variable_for(const void* symbol) {
  const DeviceName* name = device_name_of(symbol);
  if (!name) return nullptr;
  return refusing_bad_ptx(
      [&] { return machine().program.find_variable(name->its_image(), name->symbol); });
}

}  // namespace

Kernel* kernel_named_by(const void* address) {
  const DeviceName* name = device_name_of(address);
  if (!name) return nullptr;
  return refusing_bad_ptx([&] {
    Function* function = machine().program.find_function(name->its_image(), name->symbol);
    return function ? &machine().program.kernel(*function, current_device_number()) : nullptr;
  });
}

Region* variable_named_by(const void* symbol) {
  Variable* variable = variable_for(symbol);
  return variable ? &machine().program.region_of(*variable, current_device_number()) : nullptr;
}

}  // namespace cudasim

using namespace cudasim;

extern "C" {

const FatBinary* __cudaRegisterFatBinary(const FatBinary* binary) { return binary; }
void __cudaRegisterFatBinaryEnd(const FatBinary*) {}
void __cudaUnregisterFatBinary(const FatBinary*) {}

int __cudaRegisterFunction(const FatBinary* binary, const void* stub, const char* symbol) {
  const Machine::Lock lock(machine());
  machine().part<DeviceNames>().try_emplace(stub, DeviceName{binary->key, symbol});
  return 0;
}

void __cudaRegisterVar(const FatBinary* binary, char* address, const char* symbol, const char*, int,
                       size_t size) {
  const Machine::Lock lock(machine());
  // An inline variable is registered once by each file that sees it.
  if (!machine().part<DeviceNames>().try_emplace(address, DeviceName{binary->key, symbol}).second)
    return;
  const bool is_managed = address >= __start_cudasim_managed && address < __stop_cudasim_managed;
  Region& region = machine().memory.adopt({address_of(address), size},
                                          is_managed ? MemorySpace::managed : MemorySpace::symbol);
  region.name = plain_name(symbol);
  if (Variable* variable = is_managed ? variable_for(address) : nullptr) {
    variable->managed = &region;
    std::memset(address, 0, size);
    machine().program.initialise(*variable, region);
  }
}

}  // extern "C"

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  return api_call([&] {
    const Region* variable = variable_named_by(symbol);
    return variable ? give(address, variable->data) : cudaErrorInvalidSymbol;
  });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  return api_call([&] {
    const Region* variable = variable_named_by(symbol);
    return variable ? give(size, variable->size) : cudaErrorInvalidSymbol;
  });
}
