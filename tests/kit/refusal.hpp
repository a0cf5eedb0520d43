// What a reader says about bad input, for a test to search.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include "common/status.hpp"

template <class Action>
std::string refusal_of(const Action& action) {
  try {
    action();
  } catch (const ladder::BadInput& error) {
    return error.what();
  }
  return "(accepted)";
}

#define EXPECT_REFUSAL(statement, cause) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, refusal_of([&] { statement; }))
