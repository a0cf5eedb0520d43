#include "ptx/flow.h"

#include <algorithm>
#include <utility>

namespace cudasim::ptx {
namespace {

using Index = std::uint32_t;
constexpr Index none = UINT32_MAX;
constexpr int deepest_loop = 256;

bool ends_thread_or_function(const Statement& statement) {
  const std::string_view name = statement.name();
  return name == "ret" || name == "exit" || name == "trap";
}

// For each statement, the number of its basic block.
std::vector<Index> number_blocks(const std::vector<Statement>& statements) {
  std::vector<Index> block_of(statements.size() + 1);
  for (std::size_t i = 0; i < statements.size(); ++i) {
    for_each_target(statements[i], [&](const Operand& label) { block_of[label.index] = 1; });
    if (is_jump(statements[i]) || ends_thread_or_function(statements[i])) block_of[i + 1] = 1;
  }
  block_of.pop_back();
  block_of[0] = 0;
  for (std::size_t i = 1; i < block_of.size(); ++i) block_of[i] += block_of[i - 1];
  return block_of;
}

// Sorts the blocks topologically, taking each cycle as one node. Within a cycle it does the same
// again, without the edges to the cycle's head. Those go to a new last block, which jumps back.
class Reordering {
 public:
  explicit Reordering(Body& body) : body_(body), old_(std::move(body.statements)) {
    body.statements.clear();
    const std::vector<Index> block_of = number_blocks(old_);
    blocks_.resize(block_of.back() + 1);
    for (Index i = 0; i < old_.size(); ++i) {
      Block& block = blocks_[block_of[i]];
      block.begin = std::min(block.begin, i);
      block.end = i + 1;
      for_each_target(old_[i], [&](Operand& label) {
        label.index = block_of[label.index];
        block.successors.push_back(label.index);
      });
    }
    for (Index b = 0; b + 1 < blocks_.size(); ++b) {
      const Statement& last = old_[blocks_[b].end - 1];
      if (!last.guard && (is_jump(last) || ends_thread_or_function(last))) continue;
      blocks_[b].falls_through = true;
      blocks_[b].successors.push_back(b + 1);
    }
    position_.resize(blocks_.size());
  }

  void run() {
    emit_reachable_from({0});
    for (Statement& statement : body_.statements) {
      for_each_target(statement, [&](Operand& label) { label.index = position_[label.index]; });
    }
  }

 private:
  struct Block {
    Index begin = none, end = 0;
    std::vector<Index> successors;
    bool falls_through = false;
    bool unsorted = true;
    Index latch = none;  // while its loop is being emitted: the label of that loop's last jump
  };

  // Tarjan's algorithm, without recursion. Components come out last first, each with its head
  // first.
  std::vector<std::vector<Index>> components_from(const std::vector<Index>& roots) {
    struct Visit {
      Index block, next_successor, position, lowest;
    };
    std::vector<std::vector<Index>> components;
    std::vector<Index> stack;
    std::vector<Visit> path;
    on_stack_at_.resize(blocks_.size(), none);
    const auto enter = [&](Index block) {
      blocks_[block].unsorted = false;
      on_stack_at_[block] = Index(stack.size());
      path.push_back({block, 0, on_stack_at_[block], on_stack_at_[block]});
      stack.push_back(block);
    };
    for (const Index root : roots) {
      if (blocks_[root].unsorted) enter(root);
      while (!path.empty()) {
        Visit& visit = path.back();
        const std::vector<Index>& successors = blocks_[visit.block].successors;
        if (visit.next_successor < successors.size()) {
          const Index next = successors[visit.next_successor++];
          visit.lowest = std::min(visit.lowest, on_stack_at_[next]);
          if (blocks_[next].unsorted) enter(next);
          continue;
        }
        const Visit done = visit;
        path.pop_back();
        if (done.lowest < done.position) {
          path.back().lowest = std::min(path.back().lowest, done.lowest);
          continue;
        }
        components.emplace_back(stack.begin() + done.position, stack.end());
        stack.resize(done.position);
        for (const Index block : components.back()) on_stack_at_[block] = none;
      }
    }
    return components;
  }

  void emit_reachable_from(const std::vector<Index>& roots) {
    const std::vector<std::vector<Index>> components = components_from(roots);
    for (auto component = components.rbegin(); component != components.rend(); ++component) {
      const std::vector<Index>& next = blocks_[component->front()].successors;
      const bool is_loop =
          component->size() > 1 || std::count(next.begin(), next.end(), component->front());
      is_loop ? emit_loop(*component) : emit(component->front());
    }
  }

  void emit_loop(const std::vector<Index>& members) {
    if (++loop_depth_ > deepest_loop)
      throw SyntaxError("PTX with too many loops inside each other");
    const Index head = members.front(), latch = Index(position_.size());
    position_.emplace_back();
    blocks_[head].latch = latch;
    emit(head);
    for (const Index member : members) blocks_[member].unsorted = member != head;
    emit_reachable_from(blocks_[head].successors);
    blocks_[head].latch = none;
    --loop_depth_;

    place_label(latch);
    jump_to(head, body_.statements.empty() ? 0 : body_.statements.back().place);
    body_.loops.push_back({position_[head], Index(body_.statements.size()) - position_[head]});
  }

  void emit(Index number) {
    const Block& block = blocks_[number];
    place_label(number);
    for (Index i = block.begin; i < block.end; ++i) {
      for_each_target(old_[i], [&](Operand& label) { label.index = label_for(label.index); });
      body_.statements.push_back(std::move(old_[i]));
    }
    if (block.falls_through) jump_to(label_for(number + 1), body_.statements.back().place);
  }

  Index label_for(Index block) const {
    return blocks_[block].latch == none ? block : blocks_[block].latch;
  }

  void jump_to(Index label, unsigned place) {
    Operand target;
    target.kind = Operand::label;
    target.index = label;
    body_.statements.push_back({"bra", {}, {target}, place});
  }

  // Drops a jump to the very next statement.
  void place_label(Index label) {
    std::vector<Statement>& statements = body_.statements;
    if (!statements.empty()) {
      const Statement& last = statements.back();
      if (last.name() == "bra" && !last.guard && last.operands.size() == 1 &&
          last.operands[0].kind == Operand::label && last.operands[0].index == label) {
        statements.pop_back();
      }
    }
    position_[label] = Index(statements.size());
  }

  Body& body_;
  std::vector<Statement> old_;
  std::vector<Block> blocks_;
  std::vector<Index> position_;  // of each label: those of blocks, and then those of latches
  std::vector<Index> on_stack_at_;
  int loop_depth_ = 0;
};

}  // namespace

void order_for_reconvergence(Body& body) { Reordering(body).run(); }

void assign_register_words(Body& body) {
  struct Life {
    Index block = none, last = 0;
    bool is_short = false, has_words = false;
  };
  const std::vector<Statement>& statements = body.statements;
  const std::vector<Index> block_of = number_blocks(statements);
  std::vector<Life> lives(body.registers.size());
  for (Index i = 0; i < statements.size(); ++i) {
    const auto note = [&](Index number, bool replaces_value) {
      Life& life = lives[number];
      life.is_short =
          life.block == none ? replaces_value : life.is_short && life.block == block_of[i];
      life.block = block_of[i];
      life.last = i;
    };
    statements[i].for_each_read([&](Index number) { note(number, false); });
    statements[i].for_each_written([&](Index number) { note(number, !statements[i].guard); });
  }

  std::vector<Index> spare[5];  // by their number of words
  const auto words_of = [&](Index number) { return (body.registers[number].bits + 31) / 32; };
  for (Index i = 0; i < statements.size(); ++i) {
    const auto take_words = [&](Index number) {
      if (std::exchange(lives[number].has_words, true)) return;
      std::vector<Index>& fitting = spare[words_of(number)];
      if (lives[number].is_short && !fitting.empty()) {
        body.registers[number].word = fitting.back();
        fitting.pop_back();
      } else {
        body.registers[number].word = body.register_words;
        body.register_words += words_of(number);
      }
    };
    const auto give_back_words = [&](Index number) {
      if (lives[number].last != i || !std::exchange(lives[number].is_short, false)) return;
      spare[words_of(number)].push_back(body.registers[number].word);
    };
    statements[i].for_each_read(take_words);
    statements[i].for_each_written(take_words);
    statements[i].for_each_read(give_back_words);
    statements[i].for_each_written(give_back_words);
  }
}

}  // namespace cudasim::ptx
