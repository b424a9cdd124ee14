#include "toolchain/header_search.h"

#include <dirent.h>
#include <set>
#include <string>
#include <unistd.h>
#include <unordered_map>

namespace heddle::toolchain {

namespace fs = std::filesystem;

std::vector<fs::path> namesakesOf(const std::vector<fs::path>& inputs,
                                  const std::vector<fs::path>& folders) {
  std::set<std::string> places(folders.begin(), folders.end());
  // Each folder is listed once, and only the names that start with one of its entries are tried.
  std::unordered_map<std::string_view, std::set<std::string_view>> namesByStart;
  for (const fs::path& input : inputs) {
    places.insert(input.has_parent_path() ? input.parent_path() : ".");
    for (std::string_view name = input.native(); !name.empty();) {
      const std::string_view start = name.substr(0, name.find('/'));
      namesByStart[start].insert(name);
      name.remove_prefix(std::min(start.size() + 1, name.size()));
    }
  }

  std::set<std::string> found;
  for (const std::string& place : places) {
    DIR* listing = opendir(place.c_str());
    if (listing == nullptr) continue;
    while (const dirent* entry = readdir(listing)) {
      const auto names = namesByStart.find(entry->d_name);
      if (names == namesByStart.end()) continue;
      for (const std::string_view name : names->second)
        if (std::string file = place + '/' + std::string(name); access(file.c_str(), F_OK) == 0)
          found.insert(std::move(file));
    }
    closedir(listing);
  }
  return {found.begin(), found.end()};
}

} // namespace heddle::toolchain
