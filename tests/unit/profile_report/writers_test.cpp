// A profile's totals, text, JSON and trace.
#include "base/process.h"
#include "profile_report/sample.h"
#include "report/json.h"
#include "report/profile_summary.h"

namespace heddle::report {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class ProfileReport : public testing::Test, public Sample {
protected:
  std::string text(const ProfileView& view = {}) const { return profileText(profile, view); }
  Json json() const { return Json::parse(profileJson(profile, std::nullopt)); }

  /// "PROCESS/THREAD: NAME START+DURATION" for each event.
  std::vector<std::string> slices() const {
    std::map<int, std::string> names;
    std::vector<std::string> found;
    const Json trace = Json::parse(profileTrace(profile));
    for (const Json& event : trace["traceEvents"]) {
      const std::string name = event["name"];
      if (event["ph"] == "M" && name.ends_with("_name"))
        names[event["tid"]] = event["args"]["name"];
      if (event["ph"] != "M")
        found.push_back(names[event["pid"]] + "/" + names[event["tid"]] + ": " + name + " " +
                        event["ts"].dump() + (event["ph"] == "X" ? "+" + event["dur"].dump() : ""));
    }
    return found;
  }

  void addRefusingDevice() {
    profile.devices.push_back({.device = {.name = "old"}, .hasTimeline = false});
    launch(gather, 0, 2).cannotRun = "its block is too large";
    launch("tidy", 30);
  }
};

TEST_F(ProfileReport, LaunchesOfAKernelAddUp) {
  fill();
  KernelProfile& large = launch(gather, 30);
  count(large, line(3), 25, Counter::GlobalLoadSectors, 1000);
  large.advice = {{"uncoalesced", line(3), "other words", "", 25}};

  const DeviceSummary summary = summarise(device());
  const KernelSummary& kernel = summary.kernels.at(0);
  EXPECT_EQ(std::tuple(kernel.name, kernel.launches, kernel.us, kernel.minUs, kernel.maxUs),
            std::tuple("gather", 3, 70, 20, 30));
  EXPECT_EQ(kernel.heaviest, device().profiles.data());
  EXPECT_EQ(kernel.counters[Counter::GlobalLoadSectors], 9192);
  EXPECT_EQ(kernel.lines.at(1).counters[Counter::GlobalLoadSectors], 9192);
  EXPECT_EQ(kernel.lines.at(1).us, 55);
  EXPECT_THAT(summary.kernelOfProfile, ElementsAre(0, 1, 0));
  ASSERT_EQ(summary.advice.size(), 2);
  EXPECT_EQ(summary.advice[0].advice.gainUs, 55);
  EXPECT_EQ(summary.advice[0].advice.message, "32 sectors for 4");
  EXPECT_EQ(summary.advice[1].kernel, std::nullopt);
}

TEST_F(ProfileReport, ALabelIsAsShortAsIsUnique) {
  double us = 9;
  for (const char* symbol : {"_Z1aILi1EEvv", "_Z1bILi1EEvv", "_Z1bILi2EEvv", "_Z1ci", "_Z1cf"})
    launch(symbol, us--);
  std::vector<std::string> labels;
  for (const KernelSummary& kernel : summarise(device()).kernels) labels.push_back(kernel.label);
  EXPECT_THAT(labels, ElementsAre("a", "b<1>", "b<2>", "c(int)", "c(float)"));
}

TEST_F(ProfileReport, TheSummary) {
  fill();
  EXPECT_EQ(text(), R"(
Predicted for one (GPU One), a model validated on hardware

  kernel          calls      time  share  occupancy  bottleneck
  gather              2  40.00 us  40.0%        88%  DRAM, 90% busy
  tidy                1  10.00 us  10.0%        88%  launch

  transfer        calls      time  share       size
  host-to-device      1  50.00 us  50.0%   1.00 MiB  pageable memory

advice[uncoalesced]: 32 sectors for 4
 --> a.cu:3:10
  |
3 |   p[i] = p[i * 32];
  |          ^^^^^^^^^
  |
  = gain: about 30.00 us, or 75% of `gather`
  = help: read along rows

advice[pageable-transfer]: it is staged
 --> a.cu:5
  |
5 | cudaMemcpy(d, h, n, cudaMemcpyDefault);
  | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  |
  = gain: about 20.00 us, or 20% of the whole timeline
  = help: pin it

heddle: 3 launches and 1 transfer take 100.00 us from start to end; 2 pieces of advice
)");
  EXPECT_THAT(text({.colour = true}), HasSubstr("\x1b[1;36madvice[uncoalesced]\x1b[0m"));
}

TEST_F(ProfileReport, TheDetailsOfAChosenKernel) {
  fill();
  const std::string shown = text({.kernels = {"ga*", "absent"}, .details = true});
  EXPECT_THAT(shown, HasSubstr(R"(
gather(float*)
  2 launches of 20.00 us, with 64x2 blocks of 256 threads and 0 B of shared memory
  8 blocks on a multiprocessor, limited by warps; 1.50 waves; registers from ptxas

  counter                             all launches  accuracy
  machine instructions, by warps               200  modelled
  global load sectors                        8,192  exact
  bytes read from or written to DRAM             0  modelled
  active lanes in an instruction               0.0  modelled
  registers for each thread                     16  exact
  theoretical occupancy, in percent          100.0  exact
  achieved occupancy, in percent              87.6  modelled

  part of the GPU    busy
  DRAM                90%  ##################
  instruction issue   25%  #####

  line        time  sectors  wavefronts
  a.cu:3  30.00 us    8,192           0  p[i] = p[i * 32];
  a.cu:2   4.00 us        0           0  int i = threadIdx.x;
)"));
  EXPECT_THAT(shown, HasSubstr("  (1 other)           1  10.00 us  10.0%\n"));
  EXPECT_THAT(shown, HasSubstr("warning: --kernel absent matches no kernel that ran\n"));
  EXPECT_THAT(shown, Not(HasSubstr("tidy")));
  EXPECT_THAT(shown, Not(HasSubstr("advice[pageable")));
}

TEST_F(ProfileReport, TheBestAdviceOnAKernelIsAlwaysShown) {
  fill();
  device().advice.assign(4, {"host", line(5), "", "", 40});
  device().profiles[1].advice = {{"lesser", line(2), "", "", 1}};
  std::vector<std::string> headings = split(text(), '\n');
  std::erase_if(headings, [](const std::string& row) { return !row.starts_with("advice["); });
  EXPECT_THAT(headings, ElementsAre("advice[host]: ", "advice[host]: ", "advice[host]: ",
                                    "advice[uncoalesced]: 32 sectors for 4"));
}

TEST_F(ProfileReport, DevicesStandSideBySide) {
  fill();
  addRefusingDevice();
  EXPECT_THAT(text(), HasSubstr(R"(
  time on                one         old
  gather            40.00 us  cannot run
  tidy              10.00 us    30.00 us
  (all kernels)     50.00 us  cannot run
  (all transfers)   50.00 us  cannot run
  (start to end)   100.00 us  cannot run
  (validated)            yes          no
)"));
  EXPECT_THAT(text(), HasSubstr("old cannot run 2 launches of `gather`: its block is too large\n"));
  const std::string once = text();
  profile.notices = {"there is no timeline: its block is too large"};
  EXPECT_EQ(text(), once);
}

TEST_F(ProfileReport, WithoutLinesItNamesTheFlags) {
  const CodeLine ptx = {"", 40, 0, "ld.global.f32 %f1, [%rd1];"};
  KernelProfile& kernel = launch(gather, 20);
  count(kernel, ptx, 15, Counter::GlobalLoadSectors, 32);
  kernel.advice = {{"uncoalesced", ptx, "slow", "", 5}};
  device().advice = {{"pageable-transfer", {}, "staged", "", 1}};
  EXPECT_THAT(text(), HasSubstr("  --> PTX line 40\n   |\n40 | ld.global.f32 %f1, [%rd1];\n"));
  EXPECT_THAT(text(), HasSubstr("compile with -lineinfo"));
  EXPECT_THAT(text(), HasSubstr("compile with -g"));
  EXPECT_EQ(json()["launches"][0]["advice"][0].dump(),
            R"({"rule":"uncoalesced","file":null,"line":null,"ptx_line":40,"instruction":)"
            R"("ld.global.f32 %f1, [%rd1];","gain_us":5.0,"message":"slow","fix":""})");
}

TEST_F(ProfileReport, AnEmptyOrFailedRunSaysSo) {
  profile.waitStatus = 3 << 8;
  profile.notices = {"a file is damaged"};
  EXPECT_EQ(text(), "heddle: warning: a file is damaged\n"
                    "heddle: warning: the command exited with status 3, so this may be only a "
                    "part of its work\n"
                    "heddle: warning: nothing was profiled, since no kernel or transfer ran\n");
  EXPECT_EQ(json()["exit_status"], 3);
  EXPECT_EQ(json()["launches"], Json::array());
  EXPECT_THAT(slices(), ElementsAre());
}

TEST(ProfileText, StaysShortAndNarrow) {
  std::string words;
  while (words.size() < 300) words += "word ";
  Sample sample(words);
  for (unsigned device = 0; device < 8; ++device) {
    if (device > 0) sample.profile.devices.push_back({.device = {.name = std::string(30, 'd')}});
    for (char letter = 'a'; letter <= 'z'; ++letter) {
      KernelProfile& kernel = sample.launch(std::string(200, letter), 999.99, 2);
      Sample::count(kernel, sample.line(1), 1, Counter::GlobalLoadSectors, 1'000'000'000'000);
      kernel.advice = {{"rule", sample.line(1, 151), words, words, 1}};
      kernel.notes = {words};
    }
  }
  const std::string brief = profileText(sample.profile, {});
  EXPECT_THAT(brief, HasSubstr("(16 others)"));
  EXPECT_THAT(brief, HasSubstr("--details has more advice"));
  for (const std::string& line :
       split(brief + profileText(sample.profile, {.details = true}), '\n'))
    EXPECT_LE(line.size(), 100) << line;
}

TEST(ProfileText, UsersTextStaysText) {
  const std::string hostile = "\x1b[2J\"\\\r\xff";
  Sample sample("\x1b[2J\"\\\xff"); // To a compiler, a CR would end the line.
  sample.device().device = {.name = hostile, .product = hostile};
  sample.profile.notices = sample.profile.command = {hostile};
  sample.device().ranges.push_back({.name = hostile, .us = 1});
  KernelProfile& kernel = sample.launch(hostile, 5);
  kernel.notes = {hostile};
  for (const CodeLine& at : {sample.line(1), CodeLine{hostile, 1}}) {
    Sample::count(kernel, at, 1, Counter::GlobalLoadSectors, 1);
    kernel.advice.push_back({"rule", at, hostile, hostile, 1});
  }
  sample.profile.devices.push_back(sample.device());

  const std::string text = profileText(sample.profile, {.details = true});
  EXPECT_EQ(text.find_first_of("\x1b\r\xff"), std::string::npos);
  EXPECT_THAT(text, HasSubstr(R"(1 | \x1b[2J"\\xff)"));
  const std::string mended = "\x1b[2J\"\\\r\uFFFD";
  const Json report = Json::parse(profileJson(sample.profile, std::nullopt));
  EXPECT_EQ(report["launches"][0]["kernel"], mended);
  EXPECT_EQ(report["ranges"][0]["name"], mended);
  EXPECT_EQ(Json::parse(profileTrace(sample.profile))["traceEvents"].back()["name"], mended);
}

TEST_F(ProfileReport, JsonHasEachLaunchWithLabelledCounters) {
  fill();
  Counters& counters = device().profiles[0].counters;
  counters[Counter::ThreadInstructions] = 3101;
  counters[Counter::DramReadBytes] = 64;
  counters[Counter::DramWriteBytes] = 32;
  Json report = json();
  EXPECT_EQ(report["version"], 1);
  Json& second = report["launches"][1];
  EXPECT_EQ(second["counters"].size(), counterTable.size() + 5);
  for (const auto& [key, value] : second["counters"].items())
    EXPECT_TRUE(report["counter_info"].contains(key)) << key;
  for (const auto& [key, value] : std::map<std::string, double>{{"global_load_sectors", 4096},
                                                                {"fp64_flops", 0},
                                                                {"dram_bytes", 96},
                                                                {"active_lanes", 31.01},
                                                                {"registers", 16},
                                                                {"theoretical_occupancy", 100},
                                                                {"achieved_occupancy", 87.6}})
    EXPECT_EQ(second["counters"][key], value) << key;
  EXPECT_EQ(second["advice"][0]["file"], line(3).file);
  second.erase("counters");
  second["advice"][0].erase("file");
  EXPECT_EQ(second, Json::parse(R"({"kernel": "gather", "kernel_index": 0, "process": 0, "gpu": 0,
      "stream": 0, "start_us": 70, "duration_us": 20, "grid": [64, 2, 1], "block": [256, 1, 1],
      "shared_bytes": 0, "predicted_us": 20, "launch_cost_us": 0, "bottleneck": "DRAM",
      "utilisations": {"DRAM": 90, "instruction issue": 25, "fp64": 0}, "register_source": "ptxas",
      "spill_store_bytes": 0, "spill_load_bytes": 0, "occupancy_limiter": "warps",
      "resident_blocks": 8, "waves": 1.5, "advice": [{"rule": "uncoalesced", "line": 3,
      "column": 10, "gain_us": 15, "message": "32 sectors for 4", "fix": "read along rows"}],
      "notes": []})"));

  const Json& kernel = report["kernels"][0];
  EXPECT_EQ(kernel["full_name"], "gather(float*)");
  EXPECT_EQ(kernel["symbol"], gather);
  EXPECT_EQ(kernel["lines"][1], Json({{"file", line(3).file},
                                      {"line", 3},
                                      {"source", "p[i] = p[i * 32];"},
                                      {"total_us", 30},
                                      {"counters", {{"global_load_sectors", 8192}}}}));
}

TEST_F(ProfileReport, RegistersAreLabelledByTheirSource) {
  fill();
  EXPECT_EQ(json()["counter_info"]["registers"]["accuracy"], "exact");
  EXPECT_EQ(json()["counter_info"]["dram_bytes"]["accuracy"], "modelled");
  device().profiles[1].registers.source = RegisterSource::Estimate;
  EXPECT_EQ(json()["counter_info"]["registers"]["accuracy"], "modelled");
  EXPECT_EQ(json()["counter_info"]["theoretical_occupancy"]["accuracy"], "modelled");
}

TEST_F(ProfileReport, JsonHasEveryDevice) {
  fill();
  addRefusingDevice();
  const Json report = json();
  EXPECT_EQ(report["device"]["validated"], true);
  EXPECT_EQ(report["timeline_us"], 100);
  const Json& old = report["other_devices"].at(0);
  EXPECT_EQ(old["device"]["validated"], false);
  EXPECT_EQ(old["timeline_us"], nullptr);
  EXPECT_EQ(old["launches"][2]["start_us"], nullptr);
  EXPECT_EQ(old["launches"][0]["predicted_us"], nullptr);
  EXPECT_EQ(old["launches"][0]["cannot_run"], "its block is too large");
  EXPECT_EQ(old["launches"][2]["predicted_us"], 30);
}

TEST_F(ProfileReport, JsonDoesNotRepeatLinesForEachLaunch) {
  KernelProfile& kernel = launch(gather, 1, 10'000);
  for (uint32_t number = 1; number <= 500; ++number)
    count(kernel, line(number), 1, Counter::GlobalLoadSectors, 1);
  EXPECT_LT(profileJson(profile, std::nullopt).size(), 10'000 * 1'500);
}

TEST_F(ProfileReport, TheTraceHasATrackForEachStreamAndThread) {
  fill();
  device().launches[1].slot.stream = 1;
  device().launches[2].slot.gpu = 1;
  device().streamNames = {{0, 1, "side"}};
  device().ranges = {{.name = "inner", .depth = 1, .startUs = 0, .us = 50},
                     {.name = "outer", .startUs = 0, .us = 90},
                     {.name = "across", .startUs = 80, .us = 20},
                     {.name = "mark", .thread = 1, .startUs = 7}};
  profile.devices.push_back({.device = {.name = "two"}});
  launch("tidy", 30);
  addRefusingDevice();
  EXPECT_THAT(
      slices(),
      ElementsAre("one: host/thread 0: outer 0.0+90.0", "one: host/thread 0: inner 0.0+50.0",
                  "one: host/thread 0: across 80.0+20.0", "one: host/thread 1: mark 7.0",
                  "one: GPU 0/stream 0: host-to-device 0.0+50.0",
                  "one: GPU 0/stream 0: gather 50.0+20.0",
                  "one: GPU 0/stream 1: side: gather 70.0+20.0",
                  "one: GPU 1/stream 0: tidy 90.0+10.0", "two: GPU 0/stream 0: tidy 0.0+30.0"));
  std::map<std::string, Json> events;
  const Json trace = Json::parse(profileTrace(profile));
  for (const Json& event : trace["traceEvents"]) events[event["name"]] = event;
  EXPECT_EQ(events["inner"]["tid"], events["outer"]["tid"]);
  EXPECT_NE(events["across"]["tid"], events["outer"]["tid"]);
  EXPECT_EQ(events["gather"]["args"]["global_load_sectors"], 4096);
}

} // namespace
} // namespace heddle::report
