// cp.async. The bytes move at once, but the accesses last until the wait that covers them.
#include "isa/groups.h"
#include "isa/mbarrier.h"

namespace cudasim {
namespace {

struct CopyGroups : CommitGroups {};

Action decode_copy(Decoder& decoder) {
  Decoder::require(decoder.take_space() == Space::shared && decoder.take_space() == Space::global);
  const bool has_policy = decoder.take("L2::cache_hint"), skips_l1 = decoder.take("cg");
  decoder.take_cache_hints();
  const AddressOperand to = decoder.address(0), from = decoder.address(1);
  const auto size = std::uint32_t(decoder.integer(2));
  Decoder::require(size == 16 || (!skips_l1 && (size == 4 || size == 8)));

  // The fourth operand is how many bytes to read, or a predicate that says to read none.
  const bool is_partial = decoder.operand_count() > 3u + has_policy;
  const Register amount = is_partial ? decoder.source(3, types::b32) : decoder.constant(size);
  return action([=](Warp& warp, Lanes lanes) {
    Row wanted = *warp.rows(amount);
    for (std::uint32_t& bytes : wanted)
      bytes = amount.bits == 1 ? (bytes == amount.negated) * size : std::min(bytes, size);

    const Addresses sources = from.in(warp, Space::global);
    Row words[4] = {};
    for (Lanes left = lanes; left;) {
      Request reading{Space::global, wanted[first_lane(left)], AccessKind::read, Scope::system,
                      size};
      reading.agent = agents::copy;
      const Lanes alike =
          left & lanes_where([&](int lane) { return wanted[lane] == reading.size; });
      left &= ~alike;
      if (reading.size == 0) continue;
      Row loaded[4];
      load(warp, alike, reading, sources, loaded);
      for (std::uint32_t byte = 0; byte < reading.size; byte += 4)
        copy_lanes(words[byte / 4], loaded[byte / 4], alike);
    }
    Request writing{Space::shared, size, AccessKind::write};
    writing.agent = agents::copy;
    store(warp, lanes, writing, to.in(warp, Space::shared), words);
  });
}

}  // namespace

Action decode_async_copy(Decoder& decoder) {
  if (decoder.name() != "cp" || !decoder.take("async")) return nullptr;
  decoder.require_architecture(80);
  if (decoder.take("mbarrier")) {
    Decoder::require(decoder.take("arrive"));
    decoder.take_space();
    decoder.take_type();
    return action(
        [barrier = decoder.address(0), is_counted = decoder.take("noinc")](
            Warp& warp, Lanes lanes) { arrive_after_copies(warp, lanes, barrier, is_counted); });
  }
  const bool does_both = decoder.take("wait_all");
  const bool commits = does_both || decoder.take("commit_group"),
             waits = does_both || decoder.take("wait_group");
  if (!commits && !waits) return decode_copy(decoder);
  const std::size_t pending = commits ? 0 : decoder.integer(0);
  return action([=](Warp& warp, Lanes lanes) {
    CopyGroups& groups = warp.part<CopyGroups>();
    if (commits) groups.commit(warp, lanes);
    if (waits) groups.wait(warp, lanes, pending, {agents::copy});
  });
}

}  // namespace cudasim
