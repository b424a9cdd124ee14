// A flag has many spellings, and may be wrapped for another tool. So every word among the flags is
// tried as a file, as a folder and as a library's name. One too many costs only a compilation.
#include "toolchain/flagged_files.h"

#include "base/files.h"
#include "base/process.h"
#include "toolchain/cc/flags.h"

#include <fmt/core.h>
#include <set>

namespace heddle::toolchain {
namespace {

namespace fs = std::filesystem;

class Words {
public:
  /// It may hold several: -Wl,-Llib,-lname.
  void add(const std::string& word) {
    // A macro may name a file that the program itself reads or writes.
    if (word.empty() || word.starts_with("-D") || !all_.insert(word).second) return;
    for (const std::string_view flag : {"-L", "-l", "-I", "-isystem", "-iquote", "-idirafter"})
      if (word.starts_with(flag)) add(word.substr(flag.size()));
    if (word.starts_with('@')) addOptionsFile(word.substr(1));
    if (const size_t equals = word.find('='); word.starts_with('-') && equals != std::string::npos)
      addAll({word.substr(0, equals), word.substr(equals + 1)});
    addAll(split(word, ','));
    addAll(toolWords(word));
  }

  void addAll(const std::vector<std::string>& words) {
    for (size_t i = 0; i < words.size(); ++i) {
      add(words[i]);
      if (i > 0 && (words[i - 1] == "-optf" || words[i - 1] == "--options-file"))
        for (const std::string& file : split(words[i], ',')) addOptionsFile(file);
    }
  }

  const std::set<std::string>& all() const { return all_; }

private:
  void addOptionsFile(const std::string& file) {
    all_.insert(file);
    if (read_.insert(file).second) addAll(shellWords(readFile(file).value_or("")));
  }

  std::set<std::string> all_, read_;
};

Words wordsOf(const std::vector<std::string>& flags) {
  Words words;
  words.addAll(flags);
  for (const char* variable : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"})
    words.addAll(shellWords(environmentValue(variable)));
  words.addAll(split(environmentValue("LIBRARY_PATH"), ':'));
  return words;
}

} // namespace

std::vector<fs::path> searchedFolders(const std::vector<std::string>& flags) {
  Words words = wordsOf(flags);
  for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
    words.addAll(split(environmentValue(variable), ':'));
  // It comes before /usr/include, and is often empty.
  words.add("/usr/local/include");
  return {words.all().begin(), words.all().end()};
}

std::vector<fs::path> linkedFiles(const std::vector<std::string>& flags) {
  const Words words = wordsOf(flags);
  std::error_code ignored;
  std::vector<fs::path> files(words.all().begin(), words.all().end());
  for (const fs::path folder : words.all()) {
    if (!fs::is_directory(folder, ignored)) continue;
    for (const std::string& name : words.all())
      files.push_back(folder /
                      (name.starts_with(':') ? name.substr(1) : fmt::format("lib{}.a", name)));
  }
  std::erase_if(files, [&](const fs::path& file) { return !fs::is_regular_file(file, ignored); });
  return files;
}

} // namespace heddle::toolchain
