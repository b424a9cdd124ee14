#include "cli/man_page.h"

#include "cli/tool.h"
#include "loader/names.h"

#include <fmt/format.h>

namespace heddle::cli {
namespace {

/// So that roff prints it as it is, but for `code`, which is bold.
std::string escaped(std::string_view text) {
  std::string roff;
  bool inCode = false;
  for (const char c : text) {
    if (c == '.' && (roff.empty() || roff.back() == '\n')) roff += "\\&";
    switch (c) {
    case '\\': roff += "\\e"; break;
    case '-': roff += "\\-"; break;
    case '\'': roff += "\\(aq"; break;
    case '`':
      inCode = !inCode;
      roff += inCode ? "\\fB" : "\\fR";
      break;
    default: roff += c;
    }
  }
  return roff;
}

std::string item(std::string_view term, std::string_view meaning) {
  return fmt::format(".TP\n{}\n{}\n", term, escaped(meaning));
}

std::string bold(std::string_view text) { return fmt::format("\\fB{}\\fR", escaped(text)); }

std::string synopsis(const Outline& command) {
  std::string roff = ".nf\n";
  for (const std::string& usage : command.usages) roff += bold(usage) + "\n";
  return roff + ".fi\n";
}

std::string optionList(const Outline& command) {
  std::string roff;
  for (const Outline::Option& option : command.options) {
    std::string term;
    for (const std::string& flag : option.flags) term += (term.empty() ? "" : ", ") + bold(flag);
    if (!option.value.empty())
      term += fmt::format("{}\\fI{}\\fR", term.empty() ? "" : " ", escaped(option.value));
    roff += item(term, option.help);
  }
  if (!command.footer.empty()) roff += fmt::format(".PP\n{}\n", escaped(command.footer));
  return roff;
}

std::string subsections(const Outline& parent, const std::string& parentName) {
  std::string roff;
  for (const Outline& command : parent.subcommands) {
    const std::string name = parentName + " " + command.name;
    roff += fmt::format(".SS {}\n{}.\n.PP\n{}{}{}", escaped(name), escaped(command.summary),
                        synopsis(command), optionList(command), subsections(command, name));
  }
  return roff;
}

std::string statusList() {
  return item(std::to_string(findingsStatus),
              "`check` found an error, or `profile` something worse than the baseline") +
         item(std::to_string(loader::failureStatus), "Heddle could not go on, and has said why") +
         item("126", "The command cannot be executed") + item("127", "The command does not exist");
}

} // namespace

std::string manPage(const Outline& heddle) {
  return fmt::format(R"(.TH HEDDLE 1 "" "Heddle {}" "User Commands"
.nh
.ad l
.SH NAME
heddle \- run, check and profile CUDA programs without a GPU
.SH SYNOPSIS
{}.SH DESCRIPTION
{}
{}.SH SUBCOMMANDS
{}.SH EXIT STATUS
That of the command that Heddle ran, or:
{}.SH SEE ALSO
The manual is the folder \fIdocs\fR, in \fIshare/doc/heddle\fR or at the top of the archive.
It starts with \fIrun.md\fR, which lists the environment variables.
)",
                     HEDDLE_VERSION, synopsis(heddle), escaped(heddle.summary), optionList(heddle),
                     subsections(heddle, heddle.name), statusList());
}

} // namespace heddle::cli
