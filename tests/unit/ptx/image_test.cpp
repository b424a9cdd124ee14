// Finding the PTX in each kind of image.
#include "ptx/image.h"

#include "ptx/images.h"
#include "ptx/support.h"

#include <algorithm>

namespace heddle::ptx {
namespace {

struct Wrapper {
  uint32_t magic = 0x466243B1, version = 1;
  const void* image = nullptr;
  const void* extra = nullptr;
};

std::string kernelCalled(const std::string& name) {
  return header() + ".visible .entry " + name + "() { ret; }\n";
}

using Names = std::vector<std::string>;

Names kernelsAt(const void* data, std::optional<size_t> size = {}, unsigned target = 90) {
  const auto program = loadProgram({data, size, "app"}, target);
  Names names;
  for (const auto& module : program->modules())
    for (const Function& function : module->functions()) names.emplace_back(function.name);
  return names;
}

/// The same whether or not the size is known.
Names kernelsIn(const std::string& image, unsigned target = 90) {
  Names names = kernelsAt(image.data(), image.size(), target);
  EXPECT_EQ(kernelsAt(image.data(), std::nullopt, target), names);
  return names;
}

std::string refusal(ErrorKind kind, const std::string& image) {
  return errorOf(kind, [&] { kernelsIn(image); });
}

TEST(Image, ReadsText) {
  EXPECT_EQ(kernelsIn(kernelCalled("k")), Names{"k"});
  EXPECT_EQ(kernelsIn("\xEF\xBB\xBF" + kernelCalled("k") + '\0' + "junk"), Names{"k"});
  const std::string longer = kernelCalled("k") + "junk";
  EXPECT_EQ(kernelsAt(longer.data(), longer.size() - 4), Names{"k"});
}

TEST(Image, KeepsNoPointerIntoTheImage) {
  std::string image = makeFatbin({{ptxEntry, 90, kernelCalled("k")}});
  const auto program = loadProgram({image.data(), image.size(), "app"}, 90);
  image.assign(image.size(), 'x');
  EXPECT_EQ(program->modules()[0]->text(), kernelCalled("k"));
  EXPECT_EQ(program->modules()[0]->name(), "app");
}

TEST(Image, Decompresses) {
  const std::string text = kernelCalled("k") + repeated("// padding\n", 1000);
  for (const uint64_t flags : {uint64_t{0}, lz4Flag, zstdFlag})
    EXPECT_EQ(kernelsIn(makeFatbin({{cubinEntry, 90, "never read"}, {ptxEntry, 90, text, flags}})),
              Names{"k"});
}

TEST(Image, ChoosesAmongTargets) {
  std::vector<TestEntry> entries{{ptxEntry, 80, kernelCalled("k80")},
                                 {ptxEntry, 120, kernelCalled("k120")},
                                 {ptxEntry, 90, kernelCalled("k90")},
                                 {ptxEntry, 90, kernelCalled("k90a"), exactFlag},
                                 {ptxEntry, 100, kernelCalled("k100f"), familyFlag},
                                 {ptxEntry, 75, kernelCalled("k75")}};
  const std::vector<std::pair<unsigned, std::string>> choices{
      {70, "k75"}, {89, "k80"}, {90, "k90a"}, {103, "k100f"}, {110, "k90"}, {121, "k120"}};
  for (int order = 0; order < 2; ++order, std::ranges::reverse(entries))
    for (const auto& [target, name] : choices)
      EXPECT_EQ(kernelsIn(makeFatbin(entries), target), Names{name});
}

TEST(Image, TakesTheMostGeneralPtxWhenAllIsTooNew) {
  EXPECT_EQ(kernelsIn(makeFatbin({{ptxEntry, 120, kernelCalled("a"), exactFlag},
                                  {ptxEntry, 120, kernelCalled("plain")}})),
            Names{"plain"});
}

TEST(Image, FallsBackOnTheTextInACubin) {
  const std::string cubin =
      makeCubin({{".text.k", "code"}, {".nv_debug_ptx_txt", "// a\n" + kernelCalled("k")}});
  EXPECT_EQ(kernelsIn(cubin), Names{"k"});
  EXPECT_EQ(
      kernelsIn(makeFatbin({{cubinEntry, 90, makeCubin({})}, {cubinEntry, 80, cubin, zstdFlag}})),
      Names{"k"});
  EXPECT_EQ(kernelsIn(makeFatbin({{cubinEntry, 90, cubin}, {ptxEntry, 75, kernelCalled("p")}})),
            Names{"p"});
  EXPECT_EQ(kernelsIn(makeCubin({{".nv_debug_ptx_txt.1", kernelCalled("a")},
                                 {".nv_debug_ptx_txt.2", kernelCalled("b")}})),
            (Names{"a", "b"}));
}

TEST(Image, FollowsAWrapper) {
  for (const std::string& image :
       {makeFatbin({{ptxEntry, 90, kernelCalled("k")}}), kernelCalled("k")}) {
    const Wrapper wrapper{.image = image.data(), .extra = "a file's name"};
    EXPECT_EQ(kernelsAt(&wrapper), Names{"k"});
  }
}

class SeparateCompilation : public testing::Test {
protected:
  static Names load(const std::vector<std::string>& modules, const std::string& linked) {
    std::vector<const void*> list(modules.size() + 1);
    for (size_t index = 0; index < modules.size(); ++index) list[index] = modules[index].data();
    const Wrapper wrapper{.version = 2, .image = linked.data(), .extra = list.data()};
    return kernelsAt(&wrapper);
  }

  static std::string object(const std::string& text) {
    return makeFatbin({{ptxEntry, 75, text, zstdFlag}});
  }
  static std::string sass() { return makeFatbin({{cubinEntry, 75, makeCubin({})}}); }
  static std::string deviceRuntime() {
    return object(header() + ".visible .func cudaGetParameterBufferV2 {}");
  }
};

TEST_F(SeparateCompilation, LoadsEveryModuleButTheDeviceRuntime) {
  const std::string caller = object(header() + ".extern .func cudaGetParameterBufferV2;");
  EXPECT_EQ(load({object(kernelCalled("a")), deviceRuntime(), caller}, sass()),
            (Names{"a", "cudaGetParameterBufferV2"}));
}

TEST_F(SeparateCompilation, DoesNotCountTheDeviceRuntimeAsTheProgramsPtx) {
  EXPECT_THAT(errorOf(ErrorKind::NoPtx, [] { load({sass(), deviceRuntime()}, sass()); }),
              HasSubstr("it holds only SASS for sm_75. "));
}

TEST_F(SeparateCompilation, UsesTheLinkedImageAfterLinkTimeOptimisation) {
  EXPECT_EQ(load({makeFatbin({{ltoEntry, 90, "ir"}})}, object(kernelCalled("k"))), Names{"k"});
}

TEST_F(SeparateCompilation, WarnsOfAModuleWithoutPtx) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(load({sass(), object(kernelCalled("k"))}, sass()), Names{"k"});
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              AllOf(HasSubstr("no PTX for 1 of"), HasSubstr("-gencode")));
}

TEST(Image, SaysWhatItHoldsInPlaceOfPtx) {
  EXPECT_THAT(refusal(ErrorKind::NoPtx, makeFatbin({{cubinEntry, 90, makeCubin({}), exactFlag},
                                                    {ltoEntry, 80, "ir"}})),
              AllOf(StartsWith("app has no PTX"), HasSubstr("SASS for sm_90a, LTO IR for sm_80"),
                    HasSubstr("-gencode arch=compute_90,code=compute_90")));
  EXPECT_THAT(refusal(ErrorKind::NoPtx, makeCubin({})),
              AllOf(HasSubstr("SASS for sm_90"), HasSubstr("-lineinfo")));
  EXPECT_THAT(refusal(ErrorKind::NoPtx, "BC\xC0\xDE"), HasSubstr("LTO IR"));
  EXPECT_THAT(refusal(ErrorKind::NoPtx, makeFatbin({})), HasSubstr("no code"));
}

TEST(Image, RefusesWhatIsNoImage) {
  EXPECT_THAT(refusal(ErrorKind::InvalidImage, ""), HasSubstr("app is empty"));
  EXPECT_THAT(refusal(ErrorKind::InvalidImage, "\x89PNG"),
              HasSubstr("not PTX, a fatbin or a cubin"));
  EXPECT_THAT(errorOf(ErrorKind::InvalidImage, [] { kernelsAt(nullptr); }), HasSubstr("is empty"));
  std::string host = makeCubin({});
  host[18] = 62; // x86-64
  EXPECT_THAT(refusal(ErrorKind::InvalidImage, host), HasSubstr("not a 64-bit cubin"));
}

TEST(Image, RefusesABadWrapper) {
  const auto refuse = [](Wrapper wrapper, std::optional<size_t> size = {}) {
    return errorOf(ErrorKind::InvalidImage, [&] { kernelsAt(&wrapper, size); });
  };
  EXPECT_THAT(refuse({}), HasSubstr("points at nothing"));
  EXPECT_THAT(refuse({.version = 3}), HasSubstr("version 3"));
  EXPECT_THAT(refuse({}, sizeof(Wrapper)), HasSubstr("pass the fatbin itself"));
}

TEST(Image, ChecksSizesInHeaders) {
  // The top byte of each of an entry's sizes: its header's, padded, compressed and expanded.
  for (const size_t offset : {7, 15, 19, 59, 63}) {
    for (const uint64_t flags : {lz4Flag, zstdFlag}) {
      std::string image = makeFatbin({{ptxEntry, 90, kernelCalled("k"), flags}});
      image[16 + offset] = 0x7F;
      EXPECT_THAT(errorOf(ErrorKind::InvalidImage, [&] { kernelsAt(image.data()); }),
                  HasSubstr("damaged"));
    }
  }
}

} // namespace
} // namespace heddle::ptx
