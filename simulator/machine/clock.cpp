#include "machine/clock.h"

namespace cudasim {

struct Clock::Node {
  Actor prefix;  // the bits above `split` that all actors below share; a leaf's actor
  Actor split;   // the bit that tells the two sides apart; 0 in a leaf
  Time time;     // of a leaf
  std::shared_ptr<const Node> sides[2];

  bool may_hold(Actor actor) const {
    return split ? (actor & ~(2 * split - 1)) == prefix : actor == prefix;
  }
  int side_of(Actor actor) const { return (actor & split) != 0; }
};

namespace {

using Tree = std::shared_ptr<const Clock::Node>;

Tree branch(Actor prefix, Actor split, Tree low, Tree high) {
  return std::make_shared<Clock::Node>(
      Clock::Node{prefix, split, 0, {std::move(low), std::move(high)}});
}

// Returns one of the two where it can, which keeps later joins short.
Tree joined(const Tree& a, const Tree& b) {
  if (a == b || !b) return a;
  if (!a) return b;
  if (a->split == b->split && a->prefix == b->prefix) {
    if (!a->split) return a->time > b->time ? a : b;
    Tree low = joined(a->sides[0], b->sides[0]), high = joined(a->sides[1], b->sides[1]);
    if (low == b->sides[0] && high == b->sides[1]) return b;
    if (low == a->sides[0] && high == a->sides[1]) return a;
    return branch(a->prefix, a->split, std::move(low), std::move(high));
  }

  const Tree &wide = a->split > b->split ? a : b, &narrow = a->split > b->split ? b : a;
  if (wide->split != narrow->split && wide->may_hold(narrow->prefix)) {
    Tree sides[] = {wide->sides[0], wide->sides[1]};
    const int side = wide->side_of(narrow->prefix);
    sides[side] = joined(narrow, sides[side]);
    if (sides[side] == wide->sides[side]) return wide;
    return branch(wide->prefix, wide->split, std::move(sides[0]), std::move(sides[1]));
  }
  const Actor split = Actor{1} << (63 - __builtin_clzll(a->prefix ^ b->prefix));
  const bool a_is_high = a->prefix & split;
  return branch(a->prefix & ~(2 * split - 1), split, a_is_high ? b : a, a_is_high ? a : b);
}

}  // namespace

Time Clock::time_of(Actor actor) const {
  const Node* node = root_.get();
  if (!node) return 0;
  while (node->split) node = node->sides[node->side_of(actor)].get();
  return node->prefix == actor ? node->time : 0;
}

void Clock::advance(Actor actor, Time time) {
  if (time > time_of(actor))
    root_ = joined(root_, std::make_shared<Node>(Node{actor, 0, time, {}}));
}

bool Clock::covers(const Clock& other) const { return joined(other.root_, root_) == root_; }

void Clock::join(const Clock& other) {
  if (other.root_ && other.root_ != root_) root_ = joined(root_, other.root_);
}

}  // namespace cudasim
