#include "base/error.h"
#include "base/host_limits.h"
#include "base/settings.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <unistd.h>

namespace heddle {
namespace {

namespace fs = std::filesystem;

class Environment : public testing::Test {
  void SetUp() override {
    for (const char* name : {variable::tier, variable::threads, variable::device, variable::timeout,
                             variable::cacheFolder, variable::reportFolder, "XDG_CACHE_HOME"})
      unsetenv(name);
  }
};

TEST_F(Environment, Defaults) {
  setenv(variable::tier, "", 1);
  const Settings settings = Settings::fromEnvironment();
  EXPECT_EQ(settings.tier, Tier::Auto);
  EXPECT_EQ(settings.threads, usableCores());
  EXPECT_EQ(settings.device, "h100");
  EXPECT_FALSE(settings.reportFolder);
}

TEST_F(Environment, RanksShareTheirHostsCores) {
  const unsigned cores = usableCores();
  setenv("OMPI_COMM_WORLD_SIZE", "10000", 1);
  setenv("OMPI_COMM_WORLD_RANK", "9", 1);
  for (const unsigned ranks : {1U, 2U, 3U, cores + 1}) {
    setenv("OMPI_COMM_WORLD_LOCAL_SIZE", std::to_string(ranks).c_str(), 1);
    unsigned threads = 0;
    for (unsigned rank = 0; rank < ranks; ++rank) {
      setenv("OMPI_COMM_WORLD_LOCAL_RANK", std::to_string(rank).c_str(), 1);
      threads += Settings::fromEnvironment().threads;
    }
    EXPECT_EQ(threads, std::max(cores, ranks));
  }
  unsetenv("OMPI_COMM_WORLD_RANK");
}

TEST_F(Environment, SetsEachSetting) {
  setenv(variable::tier, "jit", 1);
  setenv(variable::threads, "12", 1);
  setenv(variable::reportFolder, "/a b", 1);
  const Settings settings = Settings::fromEnvironment();
  EXPECT_EQ(settings.tier, Tier::Jit);
  EXPECT_EQ(settings.threads, 12U);
  EXPECT_EQ(settings.reportFolder, "/a b");
}

TEST_F(Environment, TheTimeoutIsInSeconds) {
  setenv(variable::timeout, "2.5", 1);
  EXPECT_EQ(Settings::fromEnvironment().timeout.count(), 2500);
  for (const char* bad : {"-1", "2s", "nan", "1e300"}) {
    setenv(variable::timeout, bad, 1);
    EXPECT_THROW(Settings::fromEnvironment(), Error) << bad;
  }
}

TEST_F(Environment, BadValuesNameTheVariable) {
  for (const char* threads : {"0", "-1", "2x", "99999999999"}) {
    setenv(variable::threads, threads, 1);
    EXPECT_THAT(Settings::fromEnvironment,
                testing::ThrowsMessage<Error>(testing::HasSubstr("HEDDLE_THREADS")));
  }
  setenv(variable::tier, "fast", 1);
  EXPECT_THAT(Settings::fromEnvironment,
              testing::ThrowsMessage<Error>(testing::HasSubstr("auto, interpreter or jit")));
}

TEST_F(Environment, ChoosesTheCacheFolder) {
  setenv("HOME", "/home/a", 1);
  setenv("XDG_CACHE_HOME", "relative", 1);
  EXPECT_EQ(cacheFolder(), "/home/a/.cache/heddle");
  setenv("XDG_CACHE_HOME", "/cache", 1);
  EXPECT_EQ(cacheFolder(), "/cache/heddle");
  setenv(variable::cacheFolder, "/mine", 1);
  EXPECT_EQ(cacheFolder(), "/mine");
}

class HostLimits : public testing::Test {
protected:
  void TearDown() override { fs::remove_all(root); }
  void write(const fs::path& file, const char* text) const {
    fs::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  }
  fs::path root = fs::path(testing::TempDir()) / ("heddle-limits-" + std::to_string(getpid()));
};

TEST_F(HostLimits, AnAncestorsQuotaBindsInVersion2) {
  const unsigned all = usableCores(root);
  write("proc/self/cgroup", "0::/a/b\n");
  write("sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
  EXPECT_EQ(usableCores(root), all);
  write("sys/fs/cgroup/a/cpu.max", "150000 100000\n");
  EXPECT_EQ(usableCores(root), std::min(all, 2U));
  write("sys/fs/cgroup/a/cpu.max", "20000 100000\n");
  EXPECT_EQ(usableCores(root), 1U);
}

TEST_F(HostLimits, AContainerSeesItsVersion1GroupAtTheTop) {
  const unsigned all = usableCores(root);
  write("proc/self/cgroup", "3:cpuset:/x\n2:cpu,cpuacct:/docker/1f\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(usableCores(root), all);
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
  EXPECT_EQ(usableCores(root), 1U);
}

TEST_F(HostLimits, MemoryIsTheLeastThatAnyLimitLeaves) {
  write("proc/meminfo", "MemTotal: 900 kB\nMemAvailable: 100 kB\n");
  write("proc/self/cgroup", "0::/a\n");
  write("sys/fs/cgroup/a/memory.max", "max\n");
  EXPECT_EQ(availableMemory(root), 102400U);
  write("sys/fs/cgroup/a/memory.max", "5000\n");
  write("sys/fs/cgroup/a/memory.current", "3000\n");
  write("sys/fs/cgroup/a/memory.stat", "anon 2300\ninactive_file 500\nactive_file 200\n");
  EXPECT_EQ(availableMemory(root), 2700U);
}

} // namespace
} // namespace heddle
