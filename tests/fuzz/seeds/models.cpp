#include "fuzz/seeds.h"
#include "models/built_in.h"

namespace heddle::fuzz {

std::vector<std::string> modelSeeds() {
  std::vector<std::string> seeds;
  for (const char* name : {"8800gtx", "h100", "summit"})
    seeds.emplace_back(models::findBuiltIn(name)->text);
  return seeds;
}

} // namespace heddle::fuzz
