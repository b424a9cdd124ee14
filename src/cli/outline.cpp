#include "cli/outline.h"

#include "base/process.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace heddle::cli {
namespace {

Outline::Option describe(const CLI::Option& option) {
  Outline::Option result{.help = option.get_description()};
  for (const std::string& name : option.get_snames()) result.flags.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) result.flags.push_back("--" + name);
  if (result.flags.empty()) {
    result.value = option.get_name(true);
  } else if (option.get_items_expected_max() > 0) {
    result.value = option.get_type_name();
  }
  return result;
}

std::vector<std::string> usagesOf(const CLI::App& app, const std::string& name) {
  const auto& formatter = dynamic_cast<const CLI::Formatter&>(*app.get_formatter());
  std::vector<std::string> usages;
  for (const std::string& line : split(formatter.make_usage(&app, name), '\n'))
    if (const size_t start = line.find(name); start != std::string::npos)
      usages.push_back(line.substr(start));
  return usages;
}

} // namespace

Outline outlineOf(const CLI::App& app, const std::string& parents) {
  const auto isShown = [](const auto* part) { return !part->get_group().empty(); };
  const std::string name = parents + app.get_name();
  Outline outline{.name = app.get_name(),
                  .summary = app.get_description(),
                  .footer = app.get_footer(),
                  .usages = usagesOf(app, name)};
  for (const CLI::Option* option : app.get_options(isShown))
    outline.options.push_back(describe(*option));
  for (const CLI::App* subcommand : app.get_subcommands(isShown))
    outline.subcommands.push_back(outlineOf(*subcommand, name + " "));
  return outline;
}

} // namespace heddle::cli
