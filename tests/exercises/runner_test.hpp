// What the tests of the runner's parts share.
#pragma once

#include <gtest/gtest.h>

#include "runner/catalogue.hpp"

namespace runner {

inline const Catalogue& course() {
  static const Catalogue catalogue = read_catalogue(environment("LADDER_TREE"));
  return catalogue;
}

// The message of the BadInput that `action` throws.
template <class Action>
std::string complaint(Action action) {
  try {
    action();
  } catch (const BadInput& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace runner
