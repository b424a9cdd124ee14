// Runs the fuzzers' seeds, and all that they have found, through the same readers.
#include "base/files.h"
#include "fuzz/readers.h"
#include "fuzz/seeds.h"

#include <gtest/gtest.h>

namespace heddle::fuzz {
namespace {

namespace fs = std::filesystem;

/// The input gets an allocation of its exact size, so that a sanitizer sees any read past its end.
std::optional<std::string> refusal(Reader reader, std::string_view input) {
  const std::vector<char> exact(input.begin(), input.end());
  return refusalOf([&] { reader({exact.data(), exact.size()}); });
}

/// A file whose name starts with "refused-" must be refused, and any other must be read.
void replay(const std::string& name, Reader reader, const std::vector<std::string>& seeds = {}) {
  for (size_t index = 0; index < seeds.size(); ++index)
    EXPECT_EQ(refusal(reader, seeds[index]), std::nullopt) << "seed " << index;
  std::error_code ignored;
  size_t count = seeds.size();
  for (const fs::path& file : fs::directory_iterator(fs::path(INPUTS) / name, ignored)) {
    const auto message = refusal(reader, readFile(file).value_or(""));
    EXPECT_EQ(message.has_value(), file.filename().native().starts_with("refused-"))
        << file << ": " << message.value_or("it was read");
    ++count;
  }
  EXPECT_GT(count, 0U);
}

TEST(Replay, Fatbin) { replay("fatbin", fatbin, fatbinSeeds()); }
TEST(Replay, Elf) { replay("elf", elf, elfSeeds()); }
TEST(Replay, Ptx) { replay("ptx", ptx); }
TEST(Replay, Model) { replay("model", model, modelSeeds()); }
TEST(Replay, Suppressions) { replay("suppressions", suppressions); }
TEST(Replay, Report) { replay("report", report, reportSeeds()); }

} // namespace
} // namespace heddle::fuzz
