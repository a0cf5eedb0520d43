#include "isa/decoder.h"

#include <algorithm>

namespace cudasim {
namespace {

constexpr Type known_types[] = {
    types::pred,         types::b16,         types::b32,         types::b64,
    types::f32,          types::f64,         {"b1", 'b', 1},     {"b8", 'b', 8},
    {"b128", 'b', 128},  {"u4", 'u', 4},     {"u8", 'u', 8},     {"u16", 'u', 16},
    {"u32", 'u', 32},    {"u64", 'u', 64},   {"u16x2", 'u', 32}, {"s4", 's', 4},
    {"s8", 's', 8},      {"s16", 's', 16},   {"s32", 's', 32},   {"s64", 's', 64},
    {"s16x2", 's', 32},  {"f16", 'f', 16},   {"f16x2", 'f', 32}, {"bf16", 'f', 16},
    {"bf16x2", 'f', 32}, {"tf32", 'f', 32},  {"e4m3", 'f', 8},   {"e5m2", 'f', 8},
    {"e4m3x2", 'f', 16}, {"e5m2x2", 'f', 16}};

Action refuse_for_architecture(std::string_view opcode, int least) {
  return action([=](Warp& warp, Lanes) {
    warp.machine().findings.report_failure(
        warp.location(), "`" + std::string(opcode) + "` needs sm_" + std::to_string(least) +
                             ", and the simulated GPU is sm_" +
                             std::to_string(warp.machine().architecture) +
                             ". Guard it with __CUDA_ARCH__, or choose another GPU with --arch.");
    throw LaunchFailure{cudaErrorIllegalInstruction};
  });
}

Action decode_statement(Decoder& decoder) {
  const std::string_view opcode = decoder.statement().opcode;
  try {
    for (const auto family :
         {decode_move, decode_memory, decode_control, decode_arithmetic, decode_atomic,
          decode_warp_primitive, decode_barrier, decode_mbarrier, decode_bulk_copy,
          decode_async_copy, decode_matrix, decode_wgmma, decode_texture}) {
      Action decoded = family(decoder);
      if (!decoded) continue;
      Decoder::require(!decoder.has_modifiers_left());
      const int least = decoder.least_architecture();
      if (least <= decoder.routine.function.image.module.architecture) return decoded;
      return refuse_for_architecture(opcode, least);
    }
  } catch (const Refusal&) {  // NOLINT(bugprone-empty-catch): as for one that no family knows
  }
  return action([=](Warp& warp, Lanes) {
    warp.unsupported("the PTX instruction `" + std::string(opcode) + "`");
  });
}

}  // namespace

void decode_routine(Program& program, Kernel& kernel, Routine& routine) {
  Decoder decoder(program, kernel, routine);
  routine.code.resize(routine.body.statements.size());
  for (std::size_t index = 0; index < routine.code.size(); ++index) {
    decoder.begin(index);
    Instruction& instruction = routine.code[index];
    const auto& guard = decoder.statement().guard;
    instruction.is_guarded = guard && guard->kind == ptx::Operand::reg;
    if (instruction.is_guarded) instruction.guard = decoder.source(*guard, types::pred);
    instruction.action = decode_statement(decoder);
  }
}

Addresses AddressOperand::in(const Warp& warp, Space space) const {
  Addresses addresses;
  if (is_in_frame) {
    addresses.fill(in(warp, space, 0));
    return addresses;
  }
  const Row* rows = warp.rows(base);
  if (base.bits < 64 || space == Space::shared || space == Space::local) {
    for (int lane = 0; lane < warp_size; ++lane)
      addresses[lane] = rows[0][lane] + std::uint32_t(offset);
  } else {
    for (int lane = 0; lane < warp_size; ++lane)
      addresses[lane] = value_in<Address>(rows, lane) + offset;
  }
  return addresses;
}

Address AddressOperand::in(const Warp& warp, Space space, int lane) const {
  if (is_in_frame) {
    return (space == Space::generic ? local_window : 0) + 4 * Address{warp.frame().first_local} +
           offset;
  }
  if (base.bits < 64 || space == Space::shared || space == Space::local) {
    return warp.get<std::uint32_t>(base, lane) + std::uint32_t(offset);
  }
  return warp.get<Address>(base, lane) + offset;
}

void Decoder::begin(std::size_t index) {
  index_ = index;
  least_architecture_ = 0;
  modifiers_.clear();
  const std::string_view opcode = statement().opcode;
  for (std::size_t dot = opcode.find('.'); dot != opcode.npos;) {
    const std::size_t start = dot + 1;
    dot = opcode.find('.', start);
    modifiers_.push_back(opcode.substr(start, dot - start));
  }
}

const ptx::Place& Decoder::place() const {
  const std::vector<ptx::Place>& places = routine.function.image.module.places;
  return places[statement().place < places.size() ? statement().place : 0];
}

bool Decoder::take(std::string_view modifier) {
  const auto found = std::find(modifiers_.begin(), modifiers_.end(), modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

int Decoder::take_one_of(std::initializer_list<std::string_view> modifiers) {
  for (auto given = modifiers_.begin(); given != modifiers_.end(); ++given) {
    const auto found = std::find(modifiers.begin(), modifiers.end(), *given);
    if (found == modifiers.end()) continue;
    modifiers_.erase(given);
    return int(found - modifiers.begin());
  }
  return -1;
}

std::optional<std::string_view> Decoder::take_starting_with(std::string_view prefix) {
  for (const std::string_view modifier : modifiers_) {
    if (modifier.substr(0, prefix.size()) == prefix && take(modifier)) return modifier;
  }
  return std::nullopt;
}

Type Decoder::take_type() {
  for (const std::string_view modifier : modifiers_) {
    for (const Type& type : known_types) {
      if (type == modifier && take(modifier)) return type;
    }
  }
  throw Refusal{};
}

Space Decoder::take_space() {
  constexpr Space spaces[] = {Space::generic,   Space::global,   Space::constant, Space::local,
                              Space::shared,    Space::shared,   Space::shared,   Space::parameter,
                              Space::parameter, Space::parameter};
  return spaces[1 + take_one_of({"global", "const", "local", "shared", "shared::cta",
                                 "shared::cluster", "param", "param::entry", "param::func"})];
}

std::optional<Scope> Decoder::take_scope() {
  const int scope = take_one_of({"cta", "cluster", "gpu", "sys"});
  if (scope < 0) return std::nullopt;
  return static_cast<Scope>(scope);
}

void Decoder::take_cache_hints() {
  take_one_of({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  while (take_starting_with("L1::") || take_starting_with("L2::")) continue;
}

const ptx::Operand& Decoder::operand(std::size_t position) const {
  require(position < operand_count());
  return statement().operands[position];
}

Register Decoder::constant(std::uint64_t bits) {
  const auto [entry, is_new] = row_of_constant_.try_emplace(bits, routine.constants.size());
  if (is_new) {
    routine.constants.emplace_back().fill(std::uint32_t(bits));
    routine.constants.emplace_back().fill(std::uint32_t(bits >> 32));
  }
  return {entry->second, Register::constants, 64};
}

Register Decoder::source(const ptx::Operand& operand, Type type) {
  if (operand.kind == ptx::Operand::number) {
    if (type == "pred") return constant(operand.value.bits != 0);
    const bool is_float =
        type == "f32" || type == "f64" || (operand.value.float_bits && type.family == 'b');
    return constant(operand.value.as(is_float ? type.bits : 0));
  }
  if (operand.kind == ptx::Operand::symbol) {
    if (operand.name == "WARP_SZ") return constant(warp_size);
    const std::optional<Address> address =
        program.address_of(kernel, routine.function, operand.name);
    require(address.has_value());
    return constant(*address + operand.offset);
  }
  require(operand.kind == ptx::Operand::reg);
  const ptx::Body::Register& declared = routine.body.registers[operand.index];
  require((declared.bits + 31) / 32 >= (type.bits + 31) / 32);
  return {declared.word, Register::registers, std::uint8_t(declared.bits), operand.negated};
}

Register Decoder::target(const ptx::Operand& operand, Type type) {
  if (operand.kind == ptx::Operand::sink) {
    return {routine.body.register_words, Register::registers, std::uint8_t(type.bits)};
  }
  require(operand.kind == ptx::Operand::reg);
  return source(operand, type);
}

std::vector<const ptx::Operand*> Decoder::items(std::size_t position) const {
  const ptx::Operand& whole = operand(position);
  if (whole.kind != ptx::Operand::list) return {&whole};
  std::vector<const ptx::Operand*> found;
  for (const ptx::Operand& item : whole.items) found.push_back(&item);
  return found;
}

std::vector<Register> Decoder::sources(std::size_t position, Type type) {
  std::vector<Register> registers;
  for (const ptx::Operand* item : items(position)) registers.push_back(source(*item, type));
  return registers;
}

std::vector<Register> Decoder::targets(std::size_t position, Type type) {
  std::vector<Register> registers;
  for (const ptx::Operand* item : items(position)) registers.push_back(target(*item, type));
  return registers;
}

AddressOperand Decoder::address(std::size_t position) {
  require(operand(position).kind == ptx::Operand::address && !operand(position).items.empty());
  const ptx::Operand& base = operand(position).items.front();
  if (base.kind == ptx::Operand::in_frame) return {{}, base.index + base.offset, true};
  return {source(base, types::b32), base.kind == ptx::Operand::reg ? base.offset : 0};
}

std::int64_t Decoder::integer(std::size_t position) const {
  require(operand(position).kind == ptx::Operand::number);
  return std::int64_t(operand(position).value.bits);
}

}  // namespace cudasim
