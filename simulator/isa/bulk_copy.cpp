// cp.async.bulk and cp.reduce.async.bulk, with and without tensor maps; st.async and red.async.
#include "isa/bulk_groups.h"
#include "isa/tensor_box.h"

namespace cudasim {
namespace {

// The operands that say how a copy ends.
class BulkCompletion {
 public:
  BulkCompletion(Decoder& decoder, Space to, Space from, std::size_t first_operand)
      : to_(to), from_(from) {
    if (to == Space::global) {
      Decoder::require(from == Space::shared && decoder.take("bulk_group"));
      return;
    }
    Decoder::require(to == Space::shared && decoder.take("mbarrier::complete_tx::bytes"));
    mbarrier_ = decoder.address(first_operand);
    if (decoder.take("multicast::cluster"))
      receivers_ = decoder.source(first_operand + 1, types::b16);
  }

  void send(Warp& warp, int lane, BulkTransfer transfer) const {
    if (to_ == Space::global) return transfer.send_to_global(warp, lane);
    std::optional<std::uint16_t> receivers;
    if (receivers_) receivers = warp.get<std::uint16_t>(*receivers_, lane);
    transfer.send_to_shared(warp, lane, from_, mbarrier_.in(warp, Space::shared, lane), receivers);
  }

 private:
  Space to_, from_;
  AddressOperand mbarrier_;
  std::optional<Register> receivers_;
};

constexpr std::uint32_t largest_bulk_copy = 227 << 10;

void require_bulk_size(const Warp& warp, int lane, std::uint32_t size) {
  const auto fail = [&](Fault fault, const char* advice) {
    warp.fail(fault, lane, "starts a bulk copy of " + std::to_string(size) + " bytes. " + advice,
              cudaErrorIllegalInstruction);
  };
  if (size % chunk_size != 0)
    fail(Fault::misaligned,
         "Its size must be a multiple of 16: move the rest with ordinary loads and stores.");
  if (size > largest_bulk_copy) fail(Fault::out_of_bounds, "No block has that much shared memory.");
}

Action decode_linear_copy(Decoder& decoder, std::optional<AtomicOperation::Kind> operation) {
  const Space to_space = decoder.take_space(), from_space = decoder.take_space();
  const AddressOperand to = decoder.address(0), from = decoder.address(1);
  const Register size = decoder.source(2, types::b32);
  const BulkCompletion completion(decoder, to_space, from_space, 3);
  std::optional<AtomicOperation> reduction;
  if (operation) {
    reduction = {*operation, decoder.take_type()};
    Decoder::require(reduction->exists());
  }
  return action([=](Warp& warp, Lanes lanes) {
    for (const int lane : each(lanes)) {
      const Address destination = to.in(warp, to_space, lane),
                    source = from.in(warp, from_space, lane);
      const auto bytes = warp.get<std::uint32_t>(size, lane);
      require_aligned(warp, lane, destination, chunk_size, "its destination");
      require_aligned(warp, lane, source, chunk_size, "its source");
      require_bulk_size(warp, lane, bytes);
      BulkTransfer transfer{{}, {}, std::vector<char>(bytes), reduction};
      for (std::uint32_t offset = 0; offset < bytes; offset += chunk_size) {
        transfer.from.push_back({source + offset, offset});
        transfer.to.push_back({destination + offset, offset});
      }
      completion.send(warp, lane, std::move(transfer));
    }
  });
}

Action decode_tensor_copy(Decoder& decoder, std::optional<AtomicOperation::Kind> operation) {
  const std::size_t rank = 1 + decoder.take_one_of({"1d", "2d", "3d", "4d", "5d"});
  decoder.take("tile");
  const Space to_space = decoder.take_space(), from_space = decoder.take_space();
  const bool is_load = to_space == Space::shared;
  const AddressOperand map = decoder.address(is_load), shared = decoder.address(!is_load);
  const BulkCompletion completion(decoder, to_space, from_space, 2);

  std::vector<Register> corner;
  const ptx::Operand& coordinates = decoder.operand(is_load).items.back();
  for (const ptx::Operand& item : coordinates.items)
    corner.push_back(decoder.source(item, types::b32));
  Decoder::require(rank > 0 && corner.size() == rank && !(is_load && operation));

  return action([=](Warp& warp, Lanes lanes) {
    for (const int lane : each(lanes)) {
      const TensorBox box(warp, lane, map.in(warp, Space::generic, lane), corner,
                          shared.in(warp, Space::shared, lane));
      completion.send(warp, lane, is_load ? box.loading() : box.storing(operation));
    }
  });
}

// A hint changes nothing that a program can see.
Action decode_bulk_prefetch(Decoder& decoder) {
  while (decoder.take_starting_with("")) continue;
  return action([](Warp&, Lanes) {});
}

Action decode_bulk(Decoder& decoder) {
  if (decoder.take("commit_group")) {
    return action([](Warp& warp, Lanes lanes) { warp.part<BulkGroups>().commit(warp, lanes); });
  }
  if (decoder.take("wait_group")) {
    const auto pending = std::size_t(decoder.integer(0));
    const bool only_for_reads = decoder.take("read");
    return action([=](Warp& warp, Lanes lanes) {
      warp.part<BulkGroups>().wait(warp, lanes, pending, only_for_reads);
    });
  }
  if (decoder.take("prefetch")) return decode_bulk_prefetch(decoder);
  decoder.take("L2::cache_hint");
  std::optional<AtomicOperation::Kind> operation;
  if (decoder.take("reduce")) operation = AtomicOperation::take_kind(decoder);
  return decoder.take("tensor") ? decode_tensor_copy(decoder, operation)
                                : decode_linear_copy(decoder, operation);
}

// From registers to another block's shared memory. The low half of a generic address is a shared
// one.
Action decode_async_store(Decoder& decoder) {
  decoder.take_one_of({"weak", "relaxed"});
  decoder.take("cluster");
  decoder.take("shared::cluster");
  decoder.take_one_of({"v2", "v4"});
  Decoder::require(decoder.take("mbarrier::complete_tx::bytes"));
  const Type type = decoder.take_type();
  std::optional<AtomicOperation> reduction;
  if (decoder.name() == "red") reduction = {AtomicOperation::take_kind(decoder), type};
  const AddressOperand to = decoder.address(0), mbarrier = decoder.address(2);
  const std::vector<Register> values = decoder.sources(1, type);
  const auto size = std::uint32_t(values.size() * type.bits / 8);
  Decoder::require(type.bits >= 32 && size <= chunk_size && (!reduction || reduction->exists()));

  return action([=](Warp& warp, Lanes lanes) {
    for (const int lane : each(lanes)) {
      BulkTransfer transfer{
          {}, {{to.in(warp, Space::shared, lane), 0, size}}, std::vector<char>(size), reduction};
      transfer.is_generic_proxy = true;
      const int words = type.bits / 32;
      for (std::size_t word = 0; word < size / 4; ++word) {
        std::memcpy(&transfer.bytes[4 * word], &warp.rows(values[word / words])[word % words][lane],
                    4);
      }
      transfer.send_to_shared(warp, lane, Space::shared, mbarrier.in(warp, Space::shared, lane));
    }
  });
}

}  // namespace

Action decode_bulk_copy(Decoder& decoder) {
  const std::string_view name = decoder.name();
  const ptx::Statement& statement = decoder.statement();
  const bool is_bulk = name == "cp" && statement.has("bulk");
  const bool is_store = (name == "st" || name == "red") && statement.has("async");
  const bool is_hint = name == "prefetch" && statement.has("tensormap");
  if (!is_bulk && !is_store && !is_hint) return nullptr;
  decoder.require_architecture(90);
  decoder.take("async");
  decoder.take("bulk");
  return is_bulk    ? decode_bulk(decoder)
         : is_store ? decode_async_store(decoder)
                    : decode_bulk_prefetch(decoder);
}

}  // namespace cudasim
