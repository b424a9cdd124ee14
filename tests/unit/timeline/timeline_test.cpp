#include "timeline/program.h"

#include <gmock/gmock.h>

#include <cmath>

namespace heddle::profile::timeline {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// "START-END" for each, to a hundredth of a microsecond.
template <class Record> std::string spans(const std::vector<Record>& records) {
  std::string text;
  for (const Record& each : records)
    text += fmt::format("{}{:g}-{:g}", text.empty() ? "" : " ",
                        std::round(each.slot.startUs * 100) / 100,
                        std::round((each.slot.startUs + each.slot.us) * 100) / 100);
  return text;
}

struct Timeline : testing::Test {
  std::string launches() const { return spans(session.device().launches); }
  std::string transfers() const { return spans(session.device().transfers); }

  /// "RULE@LINE GAIN" for each.
  std::string advice() const {
    std::string text;
    for (const report::Advice& each : session.device().advice)
      text += fmt::format("{}{}@{} {:.0f}", text.empty() ? "" : ", ", each.rule, each.at.line,
                          each.gainUs);
    return text;
  }

  void manage(uint64_t buffer) { program.host({Kind::Manage, {}, {reads(buffer, managedBytes)}}); }
  void useOnHost(uint64_t buffer) {
    program.host({Kind::HostUse, {}, {reads(buffer, managedBytes)}});
  }

  /// They migrate in 20 + 128 us.
  static constexpr uint64_t managedBytes = 128 << 10;

  Session session;
  Program program{session};
};

struct Measured : testing::Test {
  /// The next piece of work ran in this stream and at these times.
  Program& at(uint64_t stream, double startUs, double endUs, double countingUs = 0) {
    program.stream = stream;
    program.reading = {1, startUs, endUs, endUs + countingUs};
    return program;
  }

  Session session;
  Program program{(session.card = "Card", session)};
};

TEST_F(Measured, TheGapsThatCountingLeavesAreClosed) {
  at(1, 0, 30, 400).launch(10);
  at(1, 5000, 5020, 400).launch(10);
  at(1, 6000, 6200).download(1);
  const report::DeviceProfile device = session.device();
  EXPECT_EQ(spans(device.launches), "1-31 31-51");
  EXPECT_EQ(spans(device.transfers), "51-251");
  EXPECT_EQ(device.launches[1].measuredUs, 20);
  EXPECT_EQ(device.profiles.at(0).us, 14);
  EXPECT_EQ(device.measuredOn, "Card");
  EXPECT_THAT(session.read().notices, IsEmpty());
}

TEST_F(Measured, AWaitForTheLinkIsNotChargedTwice) {
  at(1, -50, 60).upload(1);
  at(2, -50, 170).upload(2);
  EXPECT_EQ(spans(session.device().transfers), "1-111 101-211");
}

TEST_F(Measured, KernelsTakeTurnsUnlessTheyWereSeenTogether) {
  at(1, 0, 104).launch(10);
  program.wait(at(2, 0, 204).launch(10));
  at(1, 1000, 1104).launch(10);
  at(2, 2000, 2104).launch(10);
  EXPECT_EQ(spans(session.device().launches), "1-105 2-206 207-311 307-411");
}

TEST_F(Measured, ATimeThatMayIncludeCountingIsPointedOut) {
  at(1, 0, 10, 500).launch(10);
  at(2, 100, 520).launch(10);
  EXPECT_THAT(session.read().notices,
              ElementsAre(HasSubstr("1 launch of `kernel` may be too long")));
}

TEST_F(Measured, TheTimeOfAKernelWithProbesIsNotTakenForTheOriginals) {
  at(1, 0, 900).reading->isOriginal = false;
  program.launch(10);
  EXPECT_EQ(spans(session.device().launches), "1-15");
  EXPECT_EQ(session.device().launches[0].measuredUs, std::nullopt);
}

TEST_F(Measured, WorkThatNeverEndedIsLeftOutAndStillOrders) {
  at(1, 0, 50).launch(10);
  program.reading = Reading();
  program.launch(10);
  at(1, 100, 300).download(1);
  EXPECT_EQ(spans(session.device().launches), "1-51");
  EXPECT_EQ(spans(session.device().transfers), "51-251");
  EXPECT_THAT(session.read().notices, ElementsAre(HasSubstr("lacks the work of 1 call")));
}

TEST_F(Measured, PinningGainsWhatTheMeasuredRateLacks) {
  program.wait(at(1, 0, 1050).download(1, pageable));
  const report::Advice advice = session.device().advice.at(0);
  EXPECT_THAT(advice.message, HasSubstr("at 0.952 GB/s, where pinned memory should move at 10"));
  EXPECT_NEAR(advice.gainUs, 905, 1);
}

TEST_F(Measured, NoCopyIsMovedPastAKernelWhoseMemoryIsUnknown) {
  for (const uint64_t piece : {1, 2, 3, 4}) {
    const double us = 1000.0 * static_cast<double>(piece);
    at(1, us, us + 110).upload(piece);
    at(1, us + 200, us + 300).launch(96, {reads(piece)});
    at(1, us + 400, us + 410).launch({.symbol = "library", .uncounted = "it has no PTX"}, {});
  }
  EXPECT_THAT(session.device().advice, IsEmpty());
}

TEST_F(Measured, ACopyIsNotRedundantAfterAKernelWhoseMemoryIsUnknown) {
  at(1, 0, 110).upload(1);
  at(1, 200, 900).launch(10, {reads(1)});
  at(1, 1000, 1110).upload(1, pinned, true);
  at(1, 1200, 1210).launch({.symbol = "library", .uncounted = "it has no PTX"}, {});
  at(1, 1300, 1410).upload(1, pinned, true);
  EXPECT_THAT(session.device().advice.at(0).message, HasSubstr("1 copy here moves"));
}

TEST_F(Measured, ALogOfTheVirtualGpuIsNotMixedIn) {
  session.card = "";
  Program(session, 2).launch(10);
  session.card = "Card";
  EXPECT_THAT(session.device().launches, IsEmpty());
  EXPECT_THAT(session.read().notices, ElementsAre(HasSubstr("it ran without --gpu")));
}

TEST_F(Timeline, QueuedKernelsPayLessThanTheFirst) {
  for (int i = 0; i < 3; ++i) program.launch(10);
  EXPECT_EQ(launches(), "1-15 15-27 27-39");
  EXPECT_EQ(session.device().profiles.size(), 1);
  EXPECT_EQ(session.device().us, 39);
}

TEST_F(Timeline, AKernelAfterAWaitOrATimedEventPaysInFull) {
  program.wait(program.launch(10));
  program.launch(10);
  program.queue({Kind::Event});
  program.launch(10);
  EXPECT_EQ(launches(), "1-15 16-30 30-44");
}

TEST_F(Timeline, KernelsShareTheGpuAsFarAsThereIsRoom) {
  program.launch(100, {}, 0.5);
  program.stream = 2;
  program.launch(100, {}, 0.25);
  program.stream = 3;
  program.launch(100, {}, 0.5); // At half speed from 7 to 105.
  program.stream = 4;
  program.launch(10, {}, 8); // No room until 105, a quarter until 106, and then a half.
  EXPECT_EQ(launches(), "1-105 2-106 3-156 101-125.5");
}

TEST_F(Timeline, KernelsThatUseUpDramTakeTurns) {
  for (program.stream = 1; program.stream <= 2; ++program.stream)
    program.launch({.grid = {500},
                    .occupancy = {.waves = 0.25},
                    .us = 100,
                    .launchUs = 4,
                    .utilisations = {{"DRAM", 96}}},
                   {});
  EXPECT_EQ(launches(), "1-101 97-197");
}

TEST(OlderGpu, RunsOneKernelAtATime) {
  const Session session("concurrent_kernels = 0\n");
  Program program(session);
  for (program.stream = 1; program.stream <= 2; ++program.stream) program.launch(100, {}, 0.1);
  EXPECT_EQ(spans(session.device().launches), "1-105 101-205");
}

TEST(OlderGpu, OverlapsAsFarAsItHasCopyEngines) {
  for (const auto& [engines, us] : {std::pair(0, 305), std::pair(1, 212), std::pair(2, 113)}) {
    const Session session(fmt::format("async_engine_count = {}\n", engines));
    Program program(session);
    program.launch(100);
    program.stream = 2;
    program.upload(1);
    program.stream = 3;
    program.download(2);
    EXPECT_DOUBLE_EQ(session.device().us, us) << engines;
  }
}

TEST_F(Timeline, EachKindOfTransferHasItsRate) {
  program.wait(program.upload(1));
  program.wait(program.download(2, pageable));
  program.wait(program.copy({gpu0, gpu0, megabyte}, 3, 4));
  program.wait(program.queue({Kind::Fill, {writes(5)}, Transfer{gpu0, gpu0, megabyte}}));
  program.wait(program.copy({gpu0, gpu1, megabyte, true}, 6, 7));
  program.wait(program.copy({gpu0, gpu1, megabyte, false}, 8, 9));
  EXPECT_EQ(transfers(), "1-111 112-322 323-329 330-335 336-356 357-477");
}

TEST_F(Timeline, StagingHoldsUpTheHost) {
  program.upload(1, pageable);
  program.stream = 2;
  program.launch(10);
  EXPECT_EQ(transfers(), "1-211");
  EXPECT_EQ(launches(), "202-216");
}

TEST_F(Timeline, AStreamWaitsForAnEventOfAnotherGpu) {
  program.alsoAfter = {program.launch(100)};
  program.gpu = 1;
  program.stream = 2;
  program.launch(100);
  program.stream = 3;
  program.launch(10);
  EXPECT_EQ(launches(), "1-105 105-207 3-17");
  EXPECT_EQ(session.device().launches[1].slot.gpu, 1);
}

TEST(Threads, AreListedAndTimedAlikeWhicheverRanFirst) {
  for (const auto& order : {std::array{7U, 8U}, std::array{8U, 7U}}) {
    const Session session;
    Program program(session);
    for (const uint32_t thread : order) {
      program.stream = program.thread = thread;
      program.wait(program.launch(thread * 10, {writes(thread)}));
    }
    EXPECT_EQ(spans(session.device().launches), "1-75 71-155");
  }
}

TEST_F(Timeline, AThreadFollowsOneWhoseResultItUses) {
  program.stream = program.thread = 8;
  program.wait(program.launch(100, {writes(1)}, 0.1));
  program.stream = program.thread = 7;
  program.launch(10, {reads(1)}, 0.1);
  EXPECT_EQ(launches(), "1-105 105-117");
}

TEST_F(Timeline, AThreadThatTakesOverAStreamCallsAfterTheOneBefore) {
  program.wait(program.launch(100));
  program.launch(10);
  program.thread = 2;
  program.launch(10);
  program.host({Kind::Mark});
  EXPECT_EQ(session.device().ranges.at(0).startUs, 107);
}

TEST_F(Timeline, ProcessesTakeTurnsOnAGpu) {
  Program third(session, 3), second(session, 2);
  third.gpu = 1;
  for (Program* each : {&third, &second, &program}) each->launch(10);
  EXPECT_EQ(launches(), "1-15 16-30 1-15");
  EXPECT_EQ(session.device().launches[2].slot.process, 2);
}

TEST_F(Timeline, RangesLieOnTheHostsTime) {
  program.host({.kind = Kind::PushRange, .text = "open"});
  program.host({.kind = Kind::PushRange, .domain = "library", .text = "call"});
  program.host({.kind = Kind::PushRange, .text = "both"});
  const Point end = program.launch(10);
  program.host({.kind = Kind::PopRange, .domain = "library"});
  program.host({.kind = Kind::StartRange, .range = 5, .text = "wait"});
  program.wait(end);
  program.host({.kind = Kind::PopRange});
  program.host({.kind = Kind::EndRange, .range = 5});
  program.host({.kind = Kind::Mark, .text = "mark"});
  program.launch(10);
  std::vector<std::string> ranges;
  for (const report::RangeRecord& each : session.device().ranges)
    ranges.push_back(fmt::format("{} {} {:g}+{:g}", each.name, each.depth, each.startUs, each.us));
  EXPECT_THAT(ranges, ElementsAre("open 0 0+30", "call 1 0+1", "both 2 0+15", "wait 2 1+14",
                                  "mark 1 15+0"));
}

TEST_F(Timeline, AGpuThatCannotRunAKernelHasNone) {
  program.upload(1);
  program.launch(10);
  program.launch({.symbol = "_Z4widev", .cannotRun = "too many threads"}, {});
  const report::Profile profile = session.read();
  EXPECT_FALSE(profile.devices[0].hasTimeline);
  EXPECT_EQ(profile.devices[0].us, 0);
  EXPECT_EQ(spans(profile.devices[0].launches), "0-0 0-0");
  EXPECT_THAT(profile.devices[0].transfers, IsEmpty());
  EXPECT_THAT(profile.notices, ElementsAre(HasSubstr("could not run wide: too many threads")));
}

TEST_F(Timeline, WorkThatNeverEndedIsNoticed) {
  program.launch(10);
  program.log.append(record::Call{.point = 100, .thread = 1});
  EXPECT_THAT(session.read().notices, ElementsAre(HasSubstr("before the work of 1 call")));
}

TEST_F(Timeline, ADamagedLogGivesANoticeAndWhatCameBefore) {
  program.launch(10);
  program.queue({.kind = Kind::Kernel, .figures = {99}});
  EXPECT_EQ(launches(), "1-15");
  EXPECT_THAT(session.read().notices, ElementsAre(HasSubstr("it is damaged")));
}

TEST_F(Timeline, ALogOfAnotherVersionIsNamed) {
  replaceFile(session.settings.folder / "1.profile",
              std::string("HeddleP\0\x09", 9) + std::string(5000, '\0'));
  EXPECT_THAT(session.read().notices, ElementsAre(HasSubstr("in format 9 and not 3")));
}

TEST_F(Timeline, ManagedMemoryMovesOnlyWhereItIsNotAlready) {
  manage(1);
  manage(2);
  useOnHost(1);
  program.launch(10, {reads(1, managedBytes), writes(2, managedBytes)});
  program.wait(program.launch(10, {reads(1, managedBytes)}));
  useOnHost(2);
  EXPECT_EQ(transfers(), "1-149 175-323");
  EXPECT_EQ(launches(), "149-163 163-175");
}

TEST_F(Timeline, APrefetchMovesAtTheLinksRate) {
  manage(1);
  useOnHost(1);
  program.queue({Kind::Prefetch, {reads(1, managedBytes)}, Transfer{.to = gpu0}});
  program.launch(10, {reads(1, managedBytes)});
  EXPECT_EQ(transfers(), "1-24.11");
}

TEST_F(Timeline, AdvisesOnManagedMemoryThatBounces) {
  manage(1);
  for (int i = 0; i < 4; ++i) {
    useOnHost(1);
    program.wait(program.launch(1000, {writes(1, managedBytes)}));
  }
  EXPECT_EQ(advice(), "managed-bounce@1 740"); // Five of seven moves.
}

TEST_F(Timeline, ManagedMemoryThatIsMostlyReadStaysOnBothSides) {
  manage(1);
  program.host({Kind::SetReadMostly, {}, {reads(1, managedBytes)}});
  for (int i = 0; i < 4; ++i) {
    useOnHost(1);
    program.wait(program.launch(1000, {reads(1, managedBytes)}));
  }
  EXPECT_EQ(transfers(), "1-149");
}

TEST_F(Timeline, AdvisesOnAnUploadThatIsRepeated) {
  for (int i = 0; i < 3; ++i) {
    program.line = 2;
    program.wait(program.upload(1, pinned, i > 0));
    program.wait(program.launch(1000, {reads(1), writes(2)}));
  }
  EXPECT_EQ(advice(), "redundant-transfer@2 222");
}

TEST_F(Timeline, EqualBytesAreNoFaultIfNoCopyExplainsThem) {
  program.wait(program.upload(1, pinned, true));
  program.launch(1000, {writes(1)});
  program.wait(program.download(1, pinned, true));
  program.host({Kind::Free, {}, {reads(1)}});
  program.wait(program.upload(1, pinned, true));
  EXPECT_EQ(advice(), "");
}

TEST_F(Timeline, AFlagThatStaysDownIsNoFault) {
  for (int i = 0; i < 100; ++i) {
    program.wait(program.upload(1, pinned, true, 4));
    program.launch(100);
    program.wait(program.download(1, pinned, true, 4));
  }
  EXPECT_EQ(advice(), "");
}

TEST_F(Timeline, AdvisesOnAnUploadThatNothingReads) {
  program.wait(program.upload(1));
  program.line = 2;
  program.wait(program.upload(1));
  program.launch(1000, {reads(1)});
  EXPECT_EQ(advice(), "redundant-transfer@1 111");
}

TEST_F(Timeline, AdvisesOnPageableMemoryByLineAndByGain) {
  program.wait(program.upload(1, pageable));
  program.launch(2000, {reads(1), writes(2)});
  program.line = 2;
  program.wait(program.download(2, pageable, false, 2 * megabyte));
  EXPECT_EQ(advice(), "pageable-transfer@2 200, pageable-transfer@1 100");
}

TEST_F(Timeline, PinningGainsAsMuchIfAnOlderThreadUsesTheCopy) {
  program.stream = program.thread = 8;
  program.wait(program.upload(1, pageable, false, 2 * megabyte));
  program.stream = program.thread = 7;
  program.launch(100, {reads(1)});
  EXPECT_EQ(advice(), "pageable-transfer@1 200, transfer-bound@1 106");
}

TEST_F(Timeline, IsSilentOnAGainThatIsSmallOrHidden) {
  program.wait(program.upload(1, pageable));
  program.launch(10000, {reads(1)});
  program.stream = 2;
  program.wait(program.download(2, pageable, false, 20 * megabyte));
  EXPECT_EQ(advice(), "");
}

TEST_F(Timeline, AdvisesOnARunOfSmallCopies) {
  for (int i = 0; i < 20; ++i) program.wait(program.upload(i, pinned, false, 1000));
  program.launch(1000);
  EXPECT_EQ(advice(), "small-transfers@1 209");
}

TEST_F(Timeline, AdvisesOnTransfersThatOutweighTheirKernel) {
  program.wait(program.upload(1, pinned, false, 2 * megabyte));
  program.launch(16, {reads(1), writes(2)});
  program.line = 2;
  program.wait(program.download(2));
  EXPECT_EQ(advice(), "transfer-bound@1 300");
}

TEST_F(Timeline, WhatAFixLeavesOverIsNotAdvisedOnAgain) {
  for (int i = 0; i < 20; ++i) {
    program.wait(program.upload(1, pinned, i > 0));
    if (i == 0) program.launch(1, {reads(1)});
  }
  EXPECT_EQ(advice(), "redundant-transfer@1 2108"); // From 2,225 to 117.
}

TEST_F(Timeline, AdvisesOnPiecesThatCouldOverlap) {
  for (int piece = 1; piece <= 4; ++piece) {
    program.upload(piece);
    program.launch(200, {writes(piece)});
    program.download(piece);
  }
  // From 1 + 4 * (110 + 204 + 110) to 110 + 204 + 3 * 202 + 110.
  EXPECT_EQ(advice(), "missed-overlap@1 667");
}

TEST_F(Timeline, PiecesThatPassThroughOneHostBufferCannotOverlap) {
  for (int piece = 1; piece <= 4; ++piece) {
    program.wait(program.copy({pinned, gpu0, megabyte}, 100, piece));
    program.launch(200, {writes(piece)});
    program.wait(program.copy({gpu0, pinned, megabyte}, piece, 101));
  }
  EXPECT_EQ(advice(), "");
}

} // namespace
} // namespace heddle::profile::timeline
