// Whatever PTX a kernel holds, lowering gives sound IR or an Error that says what is wrong.
#include "isa/lower.h"
#include "ptx/support.h"

#include <random>
#include <sstream>

namespace heddle::isa {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr const char* prologue = R"(.extern .func absent();
.extern .func (.param .b32 r) __cudaCDP2GetDevice();
.extern .func cudaFrobnify();
.const .b32 table[4];
.func (.reg .b32 y) again(.reg .b32 x) { .reg .pred z; setp.eq.u32 z, x, 0; @!z call (y), again, (x); }
.entry k(.param .u64 out) {
.reg .b16 h<4>; .reg .b32 r<4>; .reg .b64 d<4>; .reg .b128 q; .reg .pred p<2>; .reg .v2 .b32 v;
.shared .b32 cells[8]; .local .b32 own[8];
)";

std::optional<Error> refusal(const std::string& body) {
  try {
    std::vector<std::unique_ptr<ptx::Module>> modules;
    modules.push_back(ptx::moduleOf(prologue + body + "\n}"));
    const ptx::Program program(std::move(modules));
    lowerKernel(program, program.function("k")); // Throws Error{Internal} if the IR is unsound.
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

void expectRefusals(ErrorKind kind,
                    std::initializer_list<std::pair<std::string, std::string>> cases) {
  for (const auto& [instruction, words] : cases) {
    const Error error = refusal(instruction + ";").value_or(Error(kind, "it was accepted"));
    EXPECT_EQ(error.kind(), kind) << instruction;
    EXPECT_THAT(error.what(), AllOf(HasSubstr("kernel k cannot run"), HasSubstr(words),
                                    HasSubstr(instruction), HasSubstr("t.ptx:12")));
  }
}

TEST(Lower, MalformedInstructionsAreExplained) {
  expectRefusals(ErrorKind::InvalidPtx,
                 {{"add.u32 r0, r1", "too few operands"},
                  {"add.u32 r0, r1, d0", "`d0` has 64 bits where the instruction takes 32"},
                  {"add.u32 r0, r1, r4", "`r4` is not declared"},
                  {"add.u32 5, r1, r1", "destination must be a register"},
                  {"add.u32 r0, !r1, r1", "only a predicate takes `!`"},
                  {"add.u32 r0, v, r1", "`v` is a vector"},
                  {"add.f64.f16 d0, h0, d1", "only f16 and bf16 mix with f32"},
                  {"frobnify.b32 r0", "`frobnify` is not an instruction of PTX"},
                  {"ld.const.u32 r0, table[p0]", "a register of 32 or 64 bits"},
                  {"ld.shared.u32 r0, table[r1]", "not in the instruction's state space"},
                  {"add.u64 d0, d1, table[r1]", "can index an array"},
                  {"mov r0, r1", "needs a type"},
                  {"cvt.s32.f32 r0, r1", "needs .rni"},
                  {"ld.global.u32 r0, d0", "address in brackets"},
                  {"ld.global.u32 r0, [cells]", "not in the instruction's state space"},
                  {"ld.v4.u32 {r0, r1}, [d0]", "vector of 4"},
                  {"st.param.u64 [out], d0", "cannot be written"},
                  {"bra nowhere", "no label `nowhere`"},
                  {"call again", "does not match again"},
                  {"call k, (d0)", "not a device function"},
                  {"call absent", "no module defines absent"},
                  {"call (r0), __cudaCDP2GetDevice", "wrong parameters"},
                  {"alloca.u64 d0, d1, 3", "power of two"}});
}

TEST(Lower, ProductsThatNoTensorCoreHasAreRefused) {
  expectRefusals(
      ErrorKind::InvalidPtx,
      {{"mma.sync.aligned.m8n8k8.row.col.f32.f16.f16.f32 {r0, r1}, {r2}, {r3}, {r0, r1}",
        "no product of this shape"},
       {"wmma.mma.sync.aligned.row.col.m8n8k4.f32.tf32.tf32.f32 {r0, r1}, {r2}, {r3}, {r0, r1}",
        "no product of this shape"},
       {"wmma.mma.sync.aligned.row.col.m16n16k8.f64.f64.f64.f64 {d0, d0, d0, d0, d0, d0, d0, d0}, "
        "{d1, d1, d1, d1}, {d2, d2, d2, d2}, {d0, d0, d0, d0, d0, d0, d0, d0}",
        "no product of this shape"}});
}

TEST(Lower, UnsupportedInstructionsAreNamed) {
  expectRefusals(ErrorKind::Unsupported,
                 {{"multimem.st.b32 [d0], r0", "the instruction `multimem` is not supported"},
                  {"add.frob.u32 r0, r1, r2", "the modifier `.frob`"},
                  {"add.u32 r0, r1, r2, r3", "with 4 operands"},
                  {"rem.f32 r0, r1, r2", "`rem` on this type"},
                  {"mov.u32 r0, %pm3", "the special register `%pm3`"},

                  {"call cudaFrobnify", "calling `cudaFrobnify` from a kernel"}});
}

/// Words are set apart, so that they can be swapped.
constexpr const char* sample = R"(ld .param .u64 d0 , [out] ;
mov .u32 r0 , %tid.x ;
mad .wide .u32 d1 , r0 , 4 , d0 ;
ld .global .v2 .u32 {r1,r2} , [d1+8] ;
mov .b64 d2 , {r1,r2} ;
mov .b128 q , {d1,d2} ;
fma .rn .ftz .f32 r3 , r1 , r2 , 0f3F800000 ;
div .rn .f64 d3 , d2 , 1.5 ;
cvt .rn .f16 .f32 h0 , r3 ;
cvt .rzi .s16 .f64 h1 , d3 ;
cvt .rn .satfinite .e4m3x2 .f32 h2 , r1 , r2 ;
add .rn .bf16x2 r1 , r1 , r2 ;
setp .lt .and .s32 p0|p1 , r1 , r2 , !p1 ;
set .gt .u32 .f16 r2 , h0 , h1 ;
selp .b16 h3 , h0 , h2 , p0 ;
shfl .sync .bfly .b32 r1 , r2 , 1 , 31 , -1 ;
vote .sync .ballot .b32 r2 , p0 , -1 ;
match .any .sync .b64 r2 , d2 , -1 ;
redux .sync .max .u32 r2 , r2 , -1 ;
bar .red .popc .u32 r3 , 0 , p1 ;
atom .shared .cas .b32 r1 , [cells] , r2 , r3 ;
atom .exch .b128 q , [d0] , q ;
bfe .s32 r1 , r1 , 3 , r2 ;
prmt .b32 r1 , r1 , r2 , r3 ;
shf .l .wrap .b32 r1 , r1 , r2 , r3 ;
popc .b64 r2 , d2 ;
cvta .local .u64 d2 , own ;
isspacep .const p1 , d2 ;
mapa .u64 d2 , d2 , r0 ;
alloca .u64 d3 , d1 , 16 ;
testp .normal .f32 p0 , r1 ;
copysign .f32 r1 , r1 , r2 ;
sqrt .approx .f32 r1 , r1 ;
call (r1) , again , (r1) ;
st .u16 [d2] , h3 ;
st .volatile .global .v2 .b32 [d1] , v ;)";

// Around each mutant, so that it is neither folded nor removed as dead before it is verified.
constexpr const char* loadAll = R"(ld.param.u64 d0, [out];
ld.v4.b16 {h0, h1, h2, h3}, [d0]; ld.v4.b32 {r0, r1, r2, r3}, [d0]; ld.v2.b64 {d1, d2}, [d0];
ld.b128 q, [d0]; ld.v2.b32 v, [d0]; setp.lt.u32 p0|p1, r0, r1;
)";
constexpr const char* storeAll = R"(
st.v4.b16 [d0], {h0, h1, h2, h3}; st.v4.b32 [d1], {r0, r1, r2, r3};
@p0 st.b128 [d2], q; @p1 st.v2.b32 [d3], v;)";

std::vector<std::vector<std::string>> sampleLines() {
  std::vector<std::vector<std::string>> lines;
  std::istringstream text(sample);
  for (std::string line; std::getline(text, line);) {
    std::istringstream words(line);
    lines.emplace_back(std::istream_iterator<std::string>(words),
                       std::istream_iterator<std::string>());
  }
  return lines;
}

TEST(Lower, MutantsAreSoundOrRefused) {
  const auto lines = sampleLines();
  std::mt19937 random(1);
  const auto pick = [&](const auto& from) -> const auto& { return from[random() % from.size()]; };
  constexpr int rounds = 20000;
  int accepted = 0;
  for (int round = 0; round < rounds; ++round) {
    std::vector<std::string> words = pick(lines);
    // The first rounds show that the sample itself is sound.
    const int changes = round < 300 ? 0 : 1 + round % 3;
    for (int change = 0; change < changes; ++change) {
      std::string& word = words[random() % words.size()];
      std::string other;
      do other = pick(pick(lines));
      while (other.starts_with('.') != word.starts_with('.'));
      if (word != "," && word != ";") word = random() % 8 ? other : "";
    }
    std::string body = loadAll;
    for (const std::string& word : words) body += (word.starts_with('.') ? "" : " ") + word;
    const auto error = refusal(body + storeAll);
    accepted += !error;
    ASSERT_TRUE(!error || changes != 0) << error.value_or(Error({}, "")).what();
    if (error) {
      ASSERT_NE(error->kind(), ErrorKind::Internal) << body << "\n" << error->what();
    }
  }
  EXPECT_GT(accepted, rounds / 10);
  EXPECT_LT(accepted, rounds * 9 / 10);
}

} // namespace
} // namespace heddle::isa
