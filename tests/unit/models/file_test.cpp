// Users' own model files.
#include "base/error.h"
#include "base/files.h"
#include "models/keys.h"
#include "models/model.h"

#include <gmock/gmock.h>

#include <numeric>

namespace heddle::models {
namespace {

using testing::HasSubstr;

std::string refusal(const std::function<void()>& read) {
  try {
    read();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::InvalidInput);
    return error.what();
  }
  return "it was accepted";
}

void expectRefusals(const std::string& start,
                    std::initializer_list<std::pair<std::string, const char*>> cases) {
  for (const auto& each : cases)
    EXPECT_THAT(refusal([&] { parseModel("x.gpu", start + each.first); }), HasSubstr(each.second));
}

TEST(ModelFile, InheritsAllButWhatItsBaseSaysOfItself) {
  const Model model =
      parseModel("folder/mine.gpu", "format = 1\nbase = h200\n[dram]\nread = 1.5e3");
  EXPECT_EQ(model.name, "mine.gpu");
  EXPECT_EQ(model.performance.dram.read, 1500);
  EXPECT_EQ(model.performance.dram.write, findModel("h200").performance.dram.write);
  EXPECT_EQ(model.multiprocessors, 132U);
  EXPECT_FALSE(model.validated);
  EXPECT_NE(model.source, findModel("h200").source);
  EXPECT_EQ(parseModel("x", "format = 1\nbase = summit").title, "Tesla V100-SXM2-16GB");
}

TEST(ModelFile, ClustersFitAnotherCountOfMultiprocessors) {
  const Model model =
      parseModel("x", "format=1\nbase=h100\n[attributes]\nmultiprocessor_count=114");
  EXPECT_EQ(std::reduce(model.clusterGroups.begin(), model.clusterGroups.end()), 114U);
}

TEST(ModelFile, IsReadHoweverItWasSaved) {
  for (const char* text : {
           "\xEF\xBB\xBF"
           "format = 1\r\nbase = k40\r\nproduct = My K\r\n[caches]\r\ncoalescing = lines\r\n",
           "format = 1\rbase = k40\rproduct\u00A0= My K\r[caches]\rcoalescing = lines",
           "FORMAT = 1\nBase = K40\nProduct = My K\n[Caches]\nCoalescing = LINES\n",
           "# x\n\n\tformat=1 # y\nbase\t=\t\"k40\"\nproduct = \"My K\"  \n[ caches ]\n "
           "coalescing=lines",
       }) {
    const Model model = parseModel("x", text);
    EXPECT_EQ(model.product, "My K");
    EXPECT_EQ(model.multiprocessors, 15U);
    EXPECT_EQ(model.performance.caches.coalescing, Coalescing::Lines);
  }
}

TEST(ModelFile, AValueInQuotesIsKeptWhole) {
  for (const std::string product : {"GPU #1", " K ", "\"K\"", "\"Big\" K"}) {
    const Model model =
        parseModel("x", "format=1\nbase=k40\nproduct = \"" + product + "\" # \"c\"");
    EXPECT_EQ(model.product, product);
    EXPECT_EQ(parseModel("x", model.text).product, product);
  }
}

TEST(ModelFile, AMistakeIsNamedByLine) {
  expectRefusals(
      "format = 1\nbase = k40\n",
      {{"what", "x.gpu:3: expected `key = value`"},
       {"[dram", "x.gpu:3: expected `]`"},
       {"[cache]", "x.gpu:3: there is no section [cache]; did you mean `caches`?"},
       {"[wheels]", "the sections are kernels, occupancy,"},
       {"[dram]\r\nraed = 1", "x.gpu:4: there is no key `raed` in [dram]; did you mean `read`?"},
       {"[attributes]\nl2_cach_size = 1", "did you mean `l2_cache_size`?"},
       {"fp32 = 1", "x.gpu:3: `fp32` belongs in [units], not before the first section"},
       {"[dram]\nread = 1\n\nREAD = 2", "x.gpu:6: `read` was given already, at x.gpu:4"},
       {"[dram]\nread =", "x.gpu:4: `read` has no value"},
       {"[dram]\nread = 1,5", "x.gpu:4: `read` is '1,5'; it takes a number from 0.001 to"},
       {"[dram]\nread = 200 GB/s", "with no unit or commas"},
       {"[dram]\nread = nan", "x.gpu:4: `read` is 'nan'"},
       {"[dram]\nread = 0", "x.gpu:4: `read` is '0'"},
       {"gpus = 1.5", "x.gpu:3: `gpus` is '1.5'; it takes a whole number"},
       {"gpus = 0", "x.gpu:3: `gpus` is"},
       {"peer_access = perhaps", "x.gpu:3: `peer_access` is 'perhaps'; it takes false or true"},
       {"[caches]\ncoalescing = 2", "it takes in_order, segments, lines or sectors"},
       {"[attributes]\nwarp_size = 64", "x.gpu:4: `warp_size` is '64'; it takes only 32"},
       {"[attributes]\nmax_pitch = 1e10", "x.gpu:4: `max_pitch` is '1e10'"},
       {"product = \x1b[2J", "x.gpu:3: this line has a control character"},
       {"[shared]\nbanks = 24", "x.gpu:4: `banks` must be a power of two"},
       {"[attributes]\ntexture_alignment = 0", "x.gpu:4: `texture_alignment` must be a power"},
       {"[attributes]\nmax_shared_memory_per_multiprocessor = 1024",
        "x.gpu:4: `max_shared_memory_per_block_optin` is 49152, which is more than"},
       {"[caches]\nl2_read = 0", "x.gpu:4: `l2_read` in [caches] must be above 0"},
       {"[attributes]\ncluster_launch = 1", "x.gpu:4: `blocks_per_multiprocessor` in [clusters]"}});
  expectRefusals(
      "", {{"", "x.gpu:1: a model file starts with `format = 1`"},
           {std::string("\xFF\xFE"
                        "f\0o\0",
                        6),
            "x.gpu is saved as UTF-16; save it as UTF-8"},
           {"\nformat = 2\n{new syntax}",
            "x.gpu:2: the file has format 2, and this Heddle reads format 1"},
           {"format = one", "x.gpu:1: `format` is 'one'"},
           {"format = 1", "x.gpu:1: `product` is missing"},
           {"format = 1\nbase = keplar",
            "x.gpu:2: there is no model 'keplar' to be the base; did you mean `kepler`?"},
           {"format = 1\nbase = ./absent.gpu", "x.gpu:2: cannot read the model file ./absent.gpu"},
           {"format = 1\nbase = kepler\nproduct = K\nmemory_bytes = 1e9\n[dram]\nread = 1",
            "x.gpu:5: `write` is missing in [dram]"}});
}

TEST(ModelFile, BasesAreFoundBesideIt) {
  const TemporaryFolder folder;
  const auto write = [&](const char* name, const char* text) {
    replaceFile(folder.path() / name, text);
    return (folder.path() / name).native();
  };
  write("below.gpu", "format = 1\nbase = t4\ngpus = 3");
  const std::string top = write("t4.gpu", "format = 1\nbase = below.gpu");
  EXPECT_EQ(findModel(top).gpus, 3U);
  EXPECT_EQ(findModel(top).locator, top);
  EXPECT_EQ(&findModel(top), &findModel(top));

  write("bad.gpu", "format = 1\nbase = t4\nspeed = 3");
  EXPECT_THAT(refusal([&] { findModel(write("c.gpu", "format = 1\nbase = bad.gpu")); }),
              HasSubstr("/bad.gpu:3: there is no key `speed`"));
  write("b.gpu", "format = 1\n\nbase = ./a.gpu");
  EXPECT_THAT(refusal([&] { findModel(write("a.gpu", "format = 1\nbase = b.gpu")); }),
              HasSubstr("/b.gpu:3: the bases go round in a circle"));
  EXPECT_THAT(refusal([&] { findModel(folder.path().native()); }), HasSubstr("not a plain file"));
}

TEST(ModelFile, ANameIsNotAFile) {
  EXPECT_EQ(&findModel("K40"), &findModel("k40"));
  EXPECT_THAT(refusal([] { findModel("rtx-4090"); }), HasSubstr("did you mean `rtx4090`?"));
  EXPECT_THAT(refusal([] { findModel("kepler"); }), HasSubstr("there is no GPU model 'kepler'"));
  EXPECT_THAT(refusal([] { findModel("absent.gpu"); }), HasSubstr("absent.gpu: No such file"));
}

TEST(ModelFile, TheManualHasEveryKey) {
  const std::string manual = readFile(HEDDLE_DEVICES_MANUAL).value_or("");
  Model model;
  for (const Key& key : keysOf(model))
    EXPECT_NE(manual.find(fmt::format("`{}`", key.name)), std::string::npos) << key.name;
}

} // namespace
} // namespace heddle::models
