#include "report/suppressions.h"

#include "fuzz/readers.h"

namespace heddle {

void fuzz::suppressions(std::string_view input) {
  using namespace heddle::report;
  const Finding finding{.kind = FindingKind::RaceGlobal, .rule = "same-value"};
  const Place place{.location = {.kernel = "void ns::scale<5>(int*)"},
                    .frames = {{{"/src/app/stencil.cu", 12}, "main::{lambda()#1}", "/lib/a.so"}}};
  for (const Suppression& entry : parseSuppressions(input, "input"))
    entry.matches(finding, {&place, 1});
}

} // namespace heddle
