#include "base/error.h"
#include "toolchain/build_cache.h"
#include "toolchain/compile.h"
#include "toolchain/nvcc.h"

#include <gmock/gmock.h>

namespace heddle::toolchain {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

fs::path mockNvcc(const fs::path& toolkit, const std::string& version) {
  fs::path nvcc = toolkit / "bin/nvcc";
  replaceFile(nvcc, "#!/bin/sh\necho 'release 0.0, V" + version + "'\n");
  fs::permissions(nvcc, fs::perms::owner_all);
  return nvcc;
}

TEST(Nvcc, OurOwnToolkitIsTheLastResort) {
  unsetenv("HEDDLE_TOOLKIT");
  const TemporaryFolder toolkit;
  const fs::path nvcc = mockNvcc(toolkit.path(), "13.1.2");
  EXPECT_EQ(nvccCandidates(toolkit.path()).back(), fs::canonical(nvcc));
  EXPECT_EQ(chooseNvcc({nvcc}).version, "13.1.2");
}

TEST(Nvcc, NoneOfCuda13) {
  const TemporaryFolder toolkit;
  const fs::path old = mockNvcc(toolkit.path(), "12.4.131");
  EXPECT_THAT([] { chooseNvcc({}); },
              testing::ThrowsMessage<Error>(HasSubstr("scripts/setup nvcc")));
  EXPECT_THAT([&] { chooseNvcc({old}); },
              testing::ThrowsMessage<Error>(HasSubstr("is version 12.4.131")));
}

TEST(Dependencies, OneToALine) {
  EXPECT_THAT(parseDependencies("program : my\\ app.cu \\\n    /a:b/c.h \\\n    d.h\n"),
              testing::ElementsAre("my app.cu", "/a:b/c.h", "d.h"));
  EXPECT_THAT(parseDependencies("p: $$a\\#.h b\\c.h"), testing::ElementsAre("$a#.h", "b\\c.h"));
  EXPECT_THAT(parseDependencies(""), testing::IsEmpty());
}

class BuildCacheTest : public testing::Test {
protected:
  fs::path build(const char* contents) const {
    replaceFile(input, contents);
    const TemporaryFolder folder = cache.startBuild();
    replaceFile(folder.path() / "app", contents);
    return cache.keep(folder.path() / "app", {input}).value();
  }

  TemporaryFolder root;
  fs::path input = root.path() / "input";
  BuildCache cache{root.path(), "recipe"};
};

TEST_F(BuildCacheTest, GoesByContents) {
  EXPECT_EQ(cache.find("app"), std::nullopt);
  const fs::path first = build("one");
  EXPECT_NE(build("two"), first);
  replaceFile(input, "one");
  EXPECT_EQ(cache.find("app"), first);
  EXPECT_EQ(BuildCache(root.path(), "other recipe").find("app"), std::nullopt);
  fs::remove(input);
  EXPECT_EQ(cache.find("app"), std::nullopt);
}

TEST_F(BuildCacheTest, PassesOverADamagedProgram) {
  const fs::path program = build("whole");
  fs::resize_file(program, 2);
  EXPECT_EQ(cache.find("app"), std::nullopt);
  EXPECT_EQ(readFile(build("whole")), "whole");
}

} // namespace
} // namespace heddle::toolchain
