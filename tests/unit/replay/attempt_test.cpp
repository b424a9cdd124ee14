// What counts as a replay's answer.
#include "replay/attempt.h"

#include <gmock/gmock.h>

namespace heddle::replay {
namespace {

TEST(Attempt, ThatLeavesNoLogClearsNoSuspect) {
  const Outcome outcome = attempt("/bin/true", "unread.request", {}, std::chrono::minutes(10));
  EXPECT_THAT(outcome.excuse, testing::HasSubstr("could not write its findings"));
}

} // namespace
} // namespace heddle::replay
