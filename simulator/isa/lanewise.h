// Instructions in which each lane works out its result from its own operands.
#pragma once

#include <utility>

#include "isa/decoder.h"

namespace cudasim {
namespace detail {

template <bool all, class Result, class... Operands, class Compute, std::size_t... position>
Action lanewise(Register target, std::array<Register, sizeof...(Operands)> sources, Compute compute,
                std::index_sequence<position...>) {
  return action([=](Warp& warp, Lanes lanes) {
    const Row* const rows[] = {warp.rows(sources[position])...};
    const auto result = [&](int lane) -> Result {
      return compute(value_in<Operands>(rows[position], lane)...);
    };
    if constexpr (all) {
      warp.write<Result>(target, lanes, result);
    } else {
      Row results[2] = {};
      for (const int lane : each(lanes)) set_value_in(results, lane, result(lane));
      warp.write_rows(target, lanes, results, sizeof(Result) == 8, std::is_signed_v<Result>);
    }
  });
}

}  // namespace detail

// lanewise<float, float, float>(d, {a, b}, std::plus<>()). It is also computed for idle lanes, from
// whatever their registers hold, so that it becomes a few vector instructions: it must never trap.
// A predicate is a std::uint32_t that is 0 or 1.
template <class Result, class... Operands, class Compute>
Action lanewise(Register target, std::array<Register, sizeof...(Operands)> sources,
                Compute compute) {
  return detail::lanewise<true, Result, Operands...>(target, sources, compute,
                                                     std::index_sequence_for<Operands...>());
}

// The same for what is slow or rare: only the active lanes are computed, one by one.
template <class Result, class... Operands, class Compute>
Action lane_by_lane(Register target, std::array<Register, sizeof...(Operands)> sources,
                    Compute compute) {
  return detail::lanewise<false, Result, Operands...>(target, sources, compute,
                                                      std::index_sequence_for<Operands...>());
}

}  // namespace cudasim
