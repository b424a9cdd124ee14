// The command line's grammar as plain data, from which completion and the man page are made.
#pragma once

#include <string>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
} // namespace CLI

namespace heddle::cli {

/// `heddle` or a subcommand, without what `--help` hides.
struct Outline {
  struct Option {
    std::vector<std::string> flags; ///< Empty for a positional argument.
    std::string value;              ///< What `--help` calls its value, if it has one.
    std::string help;
  };

  std::string name, summary, footer;
  std::vector<std::string> usages;
  std::vector<Option> options;
  std::vector<Outline> subcommands;
};

/// `parents` are the words before its own name, each with a space after it.
Outline outlineOf(const CLI::App& app, const std::string& parents = "");

} // namespace heddle::cli
