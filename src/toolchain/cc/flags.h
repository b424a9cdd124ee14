// nvcc's command line, as data.
#pragma once

#include "base/process.h"

#include <string>
#include <string_view>
#include <vector>

namespace heddle::toolchain {

/// One flag with one value, whichever way it was spelt. A list gives a flag for each item.
struct Flag {
  /// nvcc's short name, without the dash. An input file is `inputFlag`, and a flag that nvcc does
  /// not have is `unknownFlag`; the word is then the value.
  std::string_view name;
  std::string value;
  Command words; ///< As typed. Of a list's items, only the first has them.

  /// For messages: "-arch=sm_90".
  std::string spelling() const;
};

constexpr std::string_view inputFlag = "<input>", unknownFlag = "<unknown>";

class Flags {
public:
  /// Adds NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS, and reads options files. Throws
  /// Error{InvalidInput}.
  explicit Flags(const Command& words);

  const std::vector<Flag>& all() const { return flags_; }
  bool has(std::string_view name) const;
  bool hasAny(std::initializer_list<std::string_view> names) const;
  std::vector<std::string> values(std::string_view name) const;
  /// The last one counts.
  std::string value(std::string_view name, std::string_view otherwise = "") const;
  /// Of a flag that takes true or false. Throws Error{InvalidInput} for anything else.
  bool truth(std::string_view name, bool otherwise) const;

private:
  void read(const Command& words, unsigned depth);

  std::vector<Flag> flags_;
};

/// "; did you mean `-x`?", if `word` is near one of nvcc's flags.
std::string nearestFlag(std::string_view word);

/// Splits at blanks, minding quotes and backslashes, but expands nothing.
Command shellWords(std::string_view text);

/// The words that an item of -Xcompiler or its like gives its tool. nvcc hands it to a shell, after
/// taking off the quotes that keep commas in.
Command toolWords(std::string_view item);

/// `word` as a shell would have to be given it.
std::string shellQuoted(std::string_view word);

} // namespace heddle::toolchain
