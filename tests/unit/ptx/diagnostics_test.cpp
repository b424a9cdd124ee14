// What malformed PTX is told.
#include "ptx/support.h"

namespace heddle::ptx {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

TEST(Diagnostics, PointAtTheMistake) {
  EXPECT_EQ(mistakeIn(".entry k() {\r\n\tadd.u32 a, b c;\r\n}"),
            "t.ptx:5:15: expected ',' or ';', found 'c'\n"
            "   add.u32 a, b c;\n"
            "                ^");
}

TEST(Diagnostics, ShowOnlyPartOfALongLine) {
  const std::string values = repeated("1, ", 5000);
  const std::string message = mistakeIn(".global .u8 v[] = {" + values + "`" + values + "};");
  EXPECT_THAT(message, StartsWith("t.ptx:4:15020: stray '`'\n  ..."));
  EXPECT_THAT(message, testing::EndsWith("...\n" + std::string(65, ' ') + "^"));
  EXPECT_LT(message.size(), 300U);
}

TEST(Diagnostics, KeepControlCharactersOut) {
  EXPECT_THAT(mistakeIn("\x1b[2J\n"), AllOf(HasSubstr("stray byte 0x1b"), Not(HasSubstr("\x1b"))));
}

TEST(Diagnostics, CoverTheHeader) {
  for (const auto& [text, expected] : Cases{{"", "expected '.version'"},
                                            {"int main() {}", "expected '.version'"},
                                            {".version 9\n", "a version such as 9.0"},
                                            {".version 9.0 .entry k;", "expected '.target'"},
                                            {".version 9.0 .target gfx90a\n", "such as sm_90"},
                                            {".version 9.0 .target debug\n", "such as sm_90"}})
    EXPECT_THAT(errorOf(ErrorKind::InvalidPtx, [&] { const Module module(text, "m"); }),
                HasSubstr(expected));
}

TEST(Diagnostics, NameWhatIsNotSupported) {
  EXPECT_THAT(mistakeIn(".address_size 32", ErrorKind::Unsupported),
              AllOf(HasSubstr(".address_size 32"), HasSubstr("-m64")));
  EXPECT_THAT(mistakeIn(".global .u8 v<3>;", ErrorKind::Unsupported),
              HasSubstr("declare each name"));
}

TEST(Diagnostics, CoverDeclarations) {
  for (const auto& [text, expected] :
       Cases{{".global .u24 v;", "expected a type such as .u32, found '.u24'"},
             {".global .align 3 .u8 v;", "power of two"},
             {".global .attribute(.fast) .u8 v;", ".managed or .unified"},
             {".global .u64 v[4294967296][4294967296];", "v is too large"},
             {".global .u8 v[-1];", "v is too large"},
             {".global .u8 v[2][];", "first extent"},
             {".global .u8 v;\n.global .u8 v;", "t.ptx:5:1: v is already defined, on line 4"},
             {".func f {} .func f {}", "f is already defined"},
             {".extern .func f {}", "takes no body"},
             {".entry k(.u32 n) {}", "expected .param or .reg"},
             {".entry (.param .u32 r) k() {}", "a kernel's name"},
             {".func a; .func b; .alias a, b; .alias b, a;", "that this module defines"},
             {".func f {} .alias a, f;", "declared with no body"},
             {"#include <a.h>\n", "cpp"},
             {".file 1 \"a\n.file 2 \"b\"", "no closing quote"},
             {".entry k() {} }", "found '}'"}})
    EXPECT_THAT(mistakeIn(text), AllOf(HasSubstr(expected), Not(HasSubstr("truncated")))) << text;
}

TEST(Diagnostics, CoverInitialisers) {
  for (const auto& [text, expected] : Cases{{".global .u8 v[2] = {1, 2, 3};", "room for 2"},
                                            {".global .u8 v[2][1] = {{1, 2}};", "room for 1"},
                                            {".global .u8 v[2] = 1;", "expected '{'"},
                                            {".global .u8 v = {1};", "expected a value"},
                                            {".global .u8 v = ;", "expected a value"},
                                            {".global .u8 v = 1 2;", "found '2'"},
                                            {".global .u32 v = 1.5;", "a floating-point value"},
                                            {".global .f32 v = 1;", "does not take an integer"},
                                            {".global .f64 v = f;", "does not take an address"},
                                            {".global .u8 v = 0xF0(f);", "one whole byte"},
                                            {".global .u8 v = 0(f);", "one whole byte"},
                                            {".shared .u8 v = 1;", "only .global and .const"},
                                            {".extern .global .u8 v = 1;", "no initialiser"}})
    EXPECT_THAT(mistakeIn(text), HasSubstr(expected)) << text;
}

TEST(Diagnostics, CoverStatements) {
  for (const auto& [text, expected] :
       Cases{{"op a,;", "expected a value"},
             {"op [a;", "expected ']'"},
             {"op {a, {b}};", "expected a value"},
             {"op [a + 1.5];", "expected an integer"},
             {"op 1 / 0;", "division by zero"},
             {"op 1 % 0;", "division by zero"},
             {"op 1 + 1.5;", "'+' does not take"},
             {"op ~1.5;", "'~' does not take"},
             {"op 0f3F80;", "8 hexadecimal digits"},
             {"op 089;", "malformed number"},
             {"op 0x;", "malformed number"},
             {"op 1.5f;", "malformed number"},
             {"op 18446744073709551616;", "64 bits"},
             {"op nothing[1];", "no array is called nothing"},
             {"@1 ret;", "expected a predicate"},
             {"ret", "found '}'"},
             {".loc 1 4294967296 0", "too large for a line number"},
             {"t: .branchtargets L<4000000000>;", "too many labels"}})
    EXPECT_THAT(mistakeIn(".entry k() { " + text + " }"), HasSubstr(expected)) << text;
}

TEST(Diagnostics, BoundNesting) {
  constexpr size_t deep = 100000;
  for (const std::string opening : {"(", "-", "~", "(.u64)", "1?1:", "1+("})
    EXPECT_THAT(mistakeIn(".entry k() { op " + repeated(opening, deep) + "1; }"),
                HasSubstr("too deeply"));
  const std::string braces = repeated("{", deep) + repeated("}", deep);
  EXPECT_THAT(mistakeIn(".entry k() " + braces), HasSubstr("too deeply"));
  EXPECT_THAT(mistakeIn(".global .u8 v[1] = " + braces + ";"), HasSubstr("expected a value"));
  EXPECT_THAT(mistakeIn(".global .u8 v" + repeated("[1]", deep) + ";"),
              HasSubstr("too many dimensions"));
}

TEST(Diagnostics, ALongChainOfInliningKeepsItsEnds) {
  const Kernel kernel(".loc 1 2 0, inlined_at 1 1 0\n" +
                      repeated(".loc 1 2 0, inlined_at 1 2 0\n", 100000) +
                      ".loc 1 3 0, inlined_at 1 2 0\nret;");
  std::vector<uint32_t> lines;
  for (auto at = kernel.all<Instruction>().at(0).caller; at; at = at->caller)
    lines.push_back(at->line.line);
  std::vector<uint32_t> expected(255, 2);
  expected.push_back(1);
  EXPECT_EQ(lines, expected);
}

TEST(Diagnostics, SayThatAFunctionHasNoBody) {
  const auto module = moduleOf(".extern .func f();");
  EXPECT_THAT(errorOf(ErrorKind::InvalidPtx, [&] { module->body(*module->function("f")); }),
              HasSubstr("f is declared, but nothing defines it"));
}

} // namespace
} // namespace heddle::ptx
