#include "report/terms.h"

#include "base/files.h"
#include "report/archive.h"

#include <fstream>

namespace heddle::report {

static void fields(Archive& pass, Suppression& entry) {
  pass(entry.origin.file, entry.origin.line, entry.text, entry.kind, entry.rule, entry.subject,
       entry.pattern, entry.line);
  if (entry.subject > Suppression::Subject::Module) failAsDamaged();
}

namespace {

namespace fs = std::filesystem;

constexpr std::string_view fileName = "terms", header = "Heddle's terms, version 1\n";

void transfer(Archive pass, Terms& terms) {
  pass(terms.workingFolder, terms.failOnWarnings, terms.suppressions);
}

} // namespace

void leaveTerms(const fs::path& checkFolder, Terms terms) {
  std::string bytes(header);
  transfer(Archive{bytes}, terms);
  std::ofstream(checkFolder / fileName, std::ios::binary) << bytes;
}

Terms findTerms(const fs::path& folder) {
  std::error_code ignored;
  for (fs::path at = fs::canonical(folder, ignored); at.has_relative_path();
       at = at.parent_path()) {
    const auto bytes = readFile(at / fileName);
    if (!bytes) continue;
    if (!bytes->starts_with(header))
      fail(ErrorKind::InvalidInput, "this version of Heddle cannot read {}",
           (at / fileName).native());
    Terms terms;
    transfer(Archive{std::string_view(*bytes).substr(header.size())}, terms);
    return terms;
  }
  fail(ErrorKind::InvalidInput, "{} is not a folder of a running `heddle check`", folder.native());
}

} // namespace heddle::report
