#include "machine/program.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstring>
#include <set>

namespace cudasim {
namespace {

// A wgmma descriptor has 18 bits for an address, so all shared memory lies below 256 KiB.
constexpr std::size_t shared_window_size = 256 << 10;
constexpr std::size_t most_shared_memory = 227 << 10;
constexpr std::size_t shared_granule = 1024;  // the strictest alignment that an instruction needs

const ptx::Variable* declared_in(Function& function, std::string_view name) {
  for (const ptx::Variable& variable : function.body().variables) {
    if (variable.name == name) return &variable;
  }
  const auto& variables = function.image.module.variables;
  const auto found = variables.find(name);
  return found == variables.end() ? nullptr : &found->second;
}

template <class Visit>
void for_each_symbol(const std::vector<ptx::Operand>& operands, Visit& visit) {
  for (const ptx::Operand& operand : operands) {
    if (operand.kind == ptx::Operand::symbol) visit(operand.name);
    for_each_symbol(operand.items, visit);
  }
}

std::string display_name(const Image& image, std::string_view symbol) {
  const auto given = image.module.display_names.find(symbol);
  return given != image.module.display_names.end() ? given->second : plain_name(symbol);
}

}  // namespace

const ptx::Body& Function::body() {
  if (!parsed) parsed = std::make_unique<ptx::Body>(ptx::parse_body(source));
  return *parsed;
}

std::string demangled(std::string_view symbol) {
  std::string name(symbol);
  if (name.rfind("_Z", 0) != 0) return name;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

std::string plain_name(std::string_view symbol) {
  std::string outside_brackets;
  int depth = 0;
  for (const char c : demangled(symbol)) {
    depth += c == '<' || c == '(' || c == '[';
    if (depth == 0) outside_brackets += c;
    depth -= c == '>' || c == ')' || c == ']';
  }
  return outside_brackets.substr(outside_brackets.find_last_of(": ") + 1);
}

std::map<std::string_view, Image>& Program::images() {
  for (const auto& [key, text] : std::exchange(unparsed_, {})) {
    Image& image = images_.emplace(key, Image{ptx::parse_module(text)}).first->second;
    for (const auto& [name, source] : image.module.functions) {
      image.functions.emplace(name, Function{image, source});
    }
    for (const auto& [name, source] : image.module.variables) {
      if (!source.is_extern) image.variables.emplace(name, Variable{image, source});
    }
  }
  return images_;
}

Function* Program::find_function(Image& from, std::string_view name) {
  if (const auto own = from.functions.find(name); own != from.functions.end()) return &own->second;
  for (auto& [key, image] : images_) {
    const auto other = image.functions.find(name);
    if (other != image.functions.end() && other->second.source.is_visible) return &other->second;
  }
  return nullptr;
}

Variable* Program::find_variable(Image& from, std::string_view name) {
  if (const auto own = from.variables.find(name); own != from.variables.end()) return &own->second;
  for (auto& [key, image] : images_) {
    const auto other = image.variables.find(name);
    if (other != image.variables.end() && other->second.source.is_visible) return &other->second;
  }
  return nullptr;
}

Kernel& Program::kernel(Function& function, int device) {
  const auto loaded = kernels_.find({&function, device});
  if (loaded != kernels_.end()) return loaded->second;
  Kernel kernel{function, device, plain_name(function.source.name)};
  lay_out_shared_memory(kernel);
  return kernels_.emplace(std::pair(&function, device), std::move(kernel)).first->second;
}

void Program::lay_out_shared_memory(Kernel& kernel) {
  std::vector<std::pair<const Image*, const ptx::Variable*>> fixed;
  std::vector<const ptx::Variable*> dynamic;
  std::set<const void*> seen;
  std::vector<Function*> to_read{&kernel.function};
  const auto follow = [&](Image& image, std::string_view name, auto& follow_further) -> void {
    if (Function* function = find_function(image, name)) {
      if (!function->source.is_kernel && seen.insert(function).second) to_read.push_back(function);
    } else if (Variable* table = find_variable(image, name); table && seen.insert(table).second) {
      for (const auto& pointer : table->source.initial_pointers) {
        follow_further(table->image, pointer.symbol, follow_further);
      }
    }
  };
  while (!to_read.empty()) {
    Function& function = *to_read.back();
    to_read.pop_back();
    const auto visit = [&](std::string_view name) {
      const ptx::Variable* variable = declared_in(function, name);
      if (!variable || variable->space != ptx::Space::shared)
        return follow(function.image, name, follow);
      if (!seen.insert(variable).second) return;
      variable->is_extern ? dynamic.push_back(variable)
                          : fixed.push_back({&function.image, variable});
    };
    for (const ptx::Statement& statement : function.body().statements) {
      for_each_symbol(statement.operands, visit);
    }
  }

  for (const auto& [image, variable] : fixed) {
    kernel.static_shared = round_up(kernel.static_shared, variable->alignment) + variable->size;
  }
  const std::size_t taken = dynamic.empty() ? kernel.static_shared : most_shared_memory;
  const std::size_t spare = shared_window_size - std::min(taken, most_shared_memory);
  const std::size_t gap = spare / (fixed.size() + 2) / shared_granule * shared_granule;
  std::size_t packed = 0, gaps = std::max(gap, shared_granule);
  for (const auto& [image, variable] : fixed) {
    packed = round_up(packed, variable->alignment);
    const auto address = std::uint32_t(packed + gaps);
    kernel.shared_addresses[variable] = address;
    kernel.shared_variables.push_back(
        {display_name(*image, variable->name), address, std::uint32_t(variable->size)});
    packed += variable->size;
    gaps += gap;
  }
  std::size_t alignment = 16;
  for (const ptx::Variable* variable : dynamic)
    alignment = std::max(alignment, variable->alignment);
  kernel.dynamic_shared_address = std::uint32_t(round_up(packed, alignment) + gaps);
  for (const ptx::Variable* variable : dynamic) {
    kernel.shared_addresses[variable] = kernel.dynamic_shared_address;
  }
}

Region& Program::region_of(Variable& variable, int device) {
  if (variable.managed) return *variable.managed;
  Region*& region = variable.copies[device];
  if (region) return *region;
  const ptx::Variable& source = variable.source;
  region =
      memory_.allocate(source.size, source.space == ptx::Space::constant ? MemorySpace::constant
                                                                         : MemorySpace::device);
  if (!region) throw std::bad_alloc();
  region->name = display_name(variable.image, source.name);
  region->device = device;
  initialise(variable, *region);
  return *region;
}

void Program::initialise(Variable& variable, Region& region) {
  const ptx::Variable& source = variable.source;
  std::copy(source.initial_bytes.begin(), source.initial_bytes.end(), region.data);
  for (const ptx::Variable::Pointer& pointer : source.initial_pointers) {
    const Address target =
        global_address(variable.image, pointer.symbol, region.device).value_or(0);
    const Address bytes = (target + pointer.offset) >> 8 * pointer.first_byte;
    std::memcpy(region.data + pointer.at, &bytes, pointer.bytes);
  }
}

void Program::reset_variables(int device) {
  for (auto& [key, image] : images_) {
    for (auto& [name, variable] : image.variables) {
      const auto copy = variable.copies.find(device);
      if (copy == variable.copies.end()) continue;
      discard_contents(*copy->second);
      initialise(variable, *copy->second);
    }
  }
}

Address Program::address_of(Function& function) {
  return functions_by_address_.emplace(cudasim::address_of(&function), &function).first->first;
}

Function* Program::function_at(Address address) const {
  const auto found = functions_by_address_.find(address);
  return found == functions_by_address_.end() ? nullptr : found->second;
}

std::optional<Address> Program::global_address(Image& from, std::string_view name, int device) {
  if (Function* function = find_function(from, name)) return address_of(*function);
  if (Variable* variable = find_variable(from, name)) return region_of(*variable, device).begin;
  return std::nullopt;
}

std::optional<Address> Program::address_of(Kernel& kernel, Function& user, std::string_view name) {
  const ptx::Variable* variable = declared_in(user, name);
  if (!variable || variable->space != ptx::Space::shared) {
    return global_address(user.image, name, kernel.device);
  }
  const auto placed = kernel.shared_addresses.find(variable);
  if (placed == kernel.shared_addresses.end()) return std::nullopt;
  return placed->second;
}

Frame& Program::entry_of(Kernel& kernel) {
  if (!kernel.entry) kernel.entry = &new_frame(kernel, nullptr, nullptr, kernel.function);
  return *kernel.entry;
}

Frame& Program::frame_for_call(Kernel& kernel, Frame& caller, const Instruction* call,
                               Function& callee) {
  Frame*& frame = caller.callees[{call, &callee}];
  if (!frame) frame = &new_frame(kernel, &caller, call, callee);
  return *frame;
}

Frame& Program::new_frame(Kernel& kernel, Frame* caller, const Instruction* call,
                          Function& function) {
  const auto [entry, is_new] =
      kernel.routines.try_emplace(&function, Routine{function, function.body()});
  Routine& routine = entry->second;
  if (is_new) decode_(*this, kernel, routine);

  Frame& frame = frames_.emplace_back(Frame{routine, caller, call, 0, 0, 0, next_site_});
  if (caller) {
    frame.depth = caller->depth + 1;
    frame.first_register = caller->end_of_registers();
    frame.first_local =
        std::uint32_t(round_up(caller->end_of_locals(), routine.body.frame_alignment / 4));
  }
  // All levels of a recursion share their sites, which would otherwise run out.
  for (const Frame* outer = caller; outer; outer = outer->caller) {
    if (&outer->routine != &routine) continue;
    frame.first_site = outer->first_site;
    return frame;
  }
  frames_by_site_[next_site_] = &frame;
  next_site_ += Site(routine.code.size());
  return frame;
}

std::pair<const Frame*, std::size_t> Program::statement_at(Site site) const {
  const Frame* frame = std::prev(frames_by_site_.upper_bound(site))->second;
  return {frame, site - frame->first_site};
}

std::vector<std::pair<const Image*, unsigned>> Program::places_at(Site site) const {
  std::vector<std::pair<const Image*, unsigned>> chain;
  for (auto [frame, index] = statement_at(site);; frame = frame->caller) {
    const Image& image = frame->routine.function.image;
    const std::vector<ptx::Place>& places = image.module.places;
    unsigned place = frame->routine.body.statements[index].place;
    for (; place != 0 && place < places.size(); place = places[place].inlined_into) {
      chain.emplace_back(&image, place);
    }
    if (!frame->caller) return chain;
    index = frame->caller->index_of(frame->call);
  }
}

std::vector<SourceLine> Program::lines_at(Site site) const {
  std::vector<SourceLine> lines;
  for (const auto& [image, number] : places_at(site)) {
    const ptx::Place& place = image->module.places[number];
    const auto file = image->module.files.find(place.file);
    if (place.line == 0 || file == image->module.files.end()) continue;
    lines.push_back({file->second.path, int(place.line), file->second.is_library});
  }
  return lines;
}

}  // namespace cudasim
