// fuzz_seeds FOLDER writes the made seeds, into a folder for each reader.
#include "base/files.h"
#include "fuzz/seeds.h"

#include <cstdio>

int main(int count, char** arguments) {
  using namespace heddle::fuzz;
  if (count != 2) return std::fputs("usage: fuzz_seeds FOLDER\n", stderr), 2;
  for (const auto& [reader, seeds] : {std::pair{"fatbin", fatbinSeeds()},
                                      {"elf", elfSeeds()},
                                      {"model", modelSeeds()},
                                      {"report", reportSeeds()}}) {
    const auto folder = std::filesystem::path(arguments[1]) / reader;
    std::filesystem::create_directories(folder);
    for (size_t index = 0; index < seeds.size(); ++index)
      heddle::replaceFile(folder / ("seed-" + std::to_string(index)), seeds[index]);
  }
}
