#include "ptx/body.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "ptx/flow.h"

namespace cudasim::ptx {
namespace {

constexpr std::size_t most_registers = 1 << 20;
constexpr std::size_t largest_frame = 1 << 30;
constexpr std::size_t deepest_scope = 256;
constexpr int deepest_operand = 4;

struct Scope {
  struct Registers {
    std::uint32_t first, count;
  };

  std::unordered_map<std::string_view, Operand> names;
  std::unordered_map<std::string_view, Registers> numbered;  // %r<8> declares %r0 to %r7
  std::size_t first_statement;
  std::uint32_t frame_before;
  std::unordered_map<std::string_view, Operand> labels{};
};

class BodyParser {
 public:
  explicit BodyParser(const Function& function) : scanner_(function.body) {
    open_scope();
    for (const Variable& parameter : function.parameters) {
      body_.parameters.push_back(add_to_frame(parameter));
    }
    for (const Variable& result : function.results) body_.results.push_back(add_to_frame(result));
  }

  Body parse() {
    while (const char next = scanner_.peek()) {
      if (scanner_.take('{')) {
        open_scope();
      } else if (scopes_.size() > 1 && scanner_.take('}')) {
        close_scope();
      } else if (next == '.') {
        parse_directive();
      } else if (!scanner_.take(';')) {
        parse_statement();
      }
    }
    if (scopes_.size() > 1) scanner_.fail("no }");
    body_.statements.push_back({"ret", {}, {}, place_});
    close_scope();
    return std::move(body_);
  }

 private:
  void open_scope() {
    if (scopes_.size() == deepest_scope) scanner_.fail("too many braces");
    scopes_.push_back({{}, {}, body_.statements.size(), frame_used_});
  }

  // A label may be used before it is defined, so labels are resolved last.
  void close_scope() {
    const Scope& scope = scopes_.back();
    const auto resolve = [&](Operand& operand) {
      const auto label = scope.labels.find(operand.name);
      if (operand.kind == Operand::symbol && label != scope.labels.end()) operand = label->second;
    };
    for (std::size_t i = scope.first_statement; i < body_.statements.size(); ++i) {
      Statement& statement = body_.statements[i];
      if (!is_jump(statement) || statement.operands.empty()) continue;
      resolve(statement.operands.back());
      for (Operand& target : statement.operands.back().items) resolve(target);
    }
    frame_used_ = scope.frame_before;
    scopes_.pop_back();
  }

  Body::Span add_to_frame(const Variable& variable) {
    const std::size_t alignment = std::max<std::size_t>(variable.alignment, 4);
    const std::size_t begin = (frame_used_ + alignment - 1) / alignment * alignment;
    if (begin + variable.size > largest_frame) scanner_.fail("too large a variable");
    Operand& operand = scopes_.back().names[variable.name];
    operand.kind = Operand::in_frame;
    operand.index = std::uint32_t(begin);
    operand.size = std::uint32_t(variable.size);
    frame_used_ = (operand.index + operand.size + 3) / 4 * 4;
    body_.frame_size = std::max(body_.frame_size, frame_used_);
    body_.frame_alignment = std::max(body_.frame_alignment, std::uint32_t(alignment));
    return {operand.index, operand.size};
  }

  void parse_directive() {
    const std::string_view directive = scanner_.word();
    if (directive == ".loc") {
      scanner_.number();
      if (const auto place = unsigned(scanner_.number().bits)) place_ = place;
      return scanner_.skip_line();
    }
    if (directive == ".file") return scanner_.skip_line();

    if (directive == ".pragma") {
      scanner_.quoted();
    } else if (directive == ".reg") {
      parse_registers();
    } else if (const std::optional<Space> space = space_named(directive)) {
      const Variable variable = parse_variable(scanner_, *space);
      if (space == Space::local || space == Space::parameter) {
        add_to_frame(variable);
      } else {
        body_.variables.push_back(variable);
      }
    } else {
      scanner_.fail("an unknown directive");
    }
    scanner_.expect(';');
  }

  void parse_registers() {
    const std::optional<int> bits = bits_of_type(scanner_.word());
    if (!bits) scanner_.fail("an unknown type of register");
    do {
      const std::string_view name = scanner_.word();
      const auto first = std::uint32_t(body_.registers.size());
      std::size_t count = 1;
      if (scanner_.take('<')) {
        count = scanner_.count(most_registers);
        scanner_.expect('>');
        scopes_.back().numbered[name] = {first, std::uint32_t(count)};
      } else {
        scopes_.back().names[name] = register_numbered(first);
      }
      if (first + count > most_registers) scanner_.fail("too many registers");
      body_.registers.resize(first + count, {*bits});
    } while (scanner_.take(','));
  }

  void parse_label(std::string_view name) {
    if (scanner_.take(".callprototype")) return scanner_.skip_line();
    Operand label;
    if (scanner_.take(".branchtargets")) {
      label = parse_list(';', 0);
    } else {
      label.kind = Operand::label;
      label.index = std::uint32_t(body_.statements.size());
    }
    scopes_.back().labels[name] = label;
  }

  void parse_statement() {
    Statement statement;
    statement.place = place_;
    if (scanner_.take('@')) statement.guard = parse_name();
    statement.opcode = scanner_.word();
    if (!statement.guard && scanner_.take(':')) return parse_label(statement.opcode);
    statement.operands = parse_list(';', 0).items;
    body_.statements.push_back(std::move(statement));
  }

  Operand parse_list(char end, int depth) {
    if (depth > deepest_operand) scanner_.fail("too deep an operand");
    Operand list;
    list.kind = end == ']' ? Operand::address : Operand::list;
    if (scanner_.take(end)) return list;
    do list.items.push_back(parse_operand(depth));
    while (scanner_.take(','));
    scanner_.expect(end);
    return list;
  }

  Operand parse_operand(int depth) {
    Operand operand;
    if (scanner_.take('[')) return parse_list(']', depth + 1);
    if (at_constant()) return parse_number();
    if (scanner_.take('(')) return parse_list(')', depth + 1);
    operand = scanner_.take('{') ? parse_list('}', depth + 1) : parse_name();
    if (scanner_.peek() == '+' || scanner_.peek() == '-') {
      operand.offset = scanner_.integer_expression();
    }
    if (!scanner_.take('|')) return operand;
    Operand pair;
    pair.kind = Operand::list;
    pair.items = {operand, parse_name()};
    return pair;
  }

  // Brackets hold either a constant expression, or the names of a call's parameters.
  bool at_constant() const {
    Scanner ahead = scanner_;
    while (ahead.take('(')) continue;
    return ahead.at_number() || ahead.peek() == '~';
  }

  Operand parse_number() {
    Operand operand;
    operand.kind = Operand::number;
    Scanner ahead = scanner_;
    ahead.take('-');
    if (ahead.at_number() && ahead.number().float_bits) {
      operand.value = scanner_.number();
    } else {
      operand.value.bits = scanner_.integer_expression();
    }
    return operand;
  }

  Operand parse_name() {
    const bool negated = scanner_.take('!');
    Operand operand = look_up(scanner_.word());
    operand.negated = negated;
    return operand;
  }

  Operand look_up(std::string_view name) const {
    const std::size_t digits = name.find_last_not_of("0123456789") + 1;
    std::uint32_t number = UINT32_MAX;
    std::from_chars(name.data() + digits, name.data() + name.size(), number);
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      const auto range = scope->numbered.find(name.substr(0, digits));
      if (range != scope->numbered.end() && number < range->second.count) {
        return register_numbered(range->second.first + number);
      }
      if (const auto found = scope->names.find(name); found != scope->names.end()) {
        return found->second;
      }
    }
    Operand operand;
    operand.kind = name == "_" ? Operand::sink : Operand::symbol;
    operand.name = name;
    return operand;
  }

  static Operand register_numbered(std::uint32_t index) {
    Operand operand;
    operand.kind = Operand::reg;
    operand.index = index;
    return operand;
  }

  Scanner scanner_;
  Body body_;
  std::vector<Scope> scopes_;
  std::uint32_t frame_used_ = 0;
  unsigned place_ = 0;
};

}  // namespace

bool Statement::has(std::string_view modifier) const {
  for (std::size_t dot = opcode.find('.'); dot != opcode.npos;) {
    const std::size_t start = dot + 1;
    dot = opcode.find('.', start);
    if (opcode.substr(start, dot - start) == modifier) return true;
  }
  return false;
}

bool Statement::writes_first_operand() const {
  if (operands.empty() || operands.front().kind == Operand::address) return false;
  const std::string_view base = name();
  if (base == "bar" || base == "barrier") return has("red");
  return base != "brx" && base != "call" && base != "nanosleep";
}

Body parse_body(const Function& function) {
  Body body = BodyParser(function).parse();
  order_for_reconvergence(body);
  assign_register_words(body);
  return body;
}

}  // namespace cudasim::ptx
