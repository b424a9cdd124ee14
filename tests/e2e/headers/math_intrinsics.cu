// The floating-point intrinsics against the host's rounding modes, the approximations against their
// documented errors, and the ways to spell a call. Prints what is wrong, and then a count of
// checks.
#include "../../programs/sweep.h"

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <math_constants.h>

#include <algorithm>
#include <cfenv>
#include <complex>
#include <limits>

static int checks = 0;

static void expect(bool holds, const char* what, double operand = 0) {
  ++checks;
  if (!holds) std::printf("wrong: %s at %a\n", what, operand);
}

template <class T> bool same(T a, T b) {
  return (a != a && b != b) || std::memcmp(&a, &b, sizeof a) == 0;
}

template <class Out, class In, class Function>
__global__ void apply(Function f, Out* out, const In* in) {
  const u32 i = globalIndex();
  out[i] = f(in[i], in[sweepLength + i], in[2 * sweepLength + i]);
}

/// Runs `f` on the device, and has `judge` look at each result with its operands.
template <class In, class Function, class Judge>
void sweepWith(const char* name, const std::vector<In>& in, Function f, Judge judge) {
  using Out = decltype(f(In(), In(), In()));
  const DeviceArray<Out> out(sweepLength);
  apply<<<sweepLength / sweepBlock, sweepBlock>>>(f, out.data(), DeviceArray<In>(in).data());
  const std::vector<Out> results = out.read();
  u32 i = 0;
  while (i < sweepLength && judge(results[i], in[i], in[sweepLength + i], in[2 * sweepLength + i]))
    ++i;
  expect(i == sweepLength, name, double(in[i]));
}

template <class In> std::vector<typename In::Type> awkward() {
  std::vector<typename In::Type> values;
  for (u32 k = 0; k < 3; ++k)
    for (u32 i = 0; i < sweepLength; ++i) {
      const u32 edge = k == 0 ? i % edgeCount : k == 1 ? i / edgeCount : mix(i) % edgeCount;
      values.push_back(In::make(i < edgeCount * edgeCount ? edge : edgeCount, 8 * i + 2 * k));
    }
  return values;
}

/// Volatile operands and results keep the arithmetic between the two changes of mode.
#define ROUNDED(mode, In, call, host)                                                              \
  sweepWith(                                                                                       \
      #call, awkward<In>(), [] __device__(In::Type a, In::Type b, In::Type c) { return call; },    \
      [](auto got, volatile In::Type a, volatile In::Type b, volatile In::Type c) {                \
        std::fesetround(mode);                                                                     \
        const volatile decltype(got) wanted = host;                                                \
        std::fesetround(FE_TONEAREST);                                                             \
        return same<decltype(got)>(got, wanted);                                                   \
      })
#define EACH_WAY(In, name, arguments, host)                                                        \
  ROUNDED(FE_TONEAREST, In, name##_rn arguments, host);                                            \
  ROUNDED(FE_TOWARDZERO, In, name##_rz arguments, host);                                           \
  ROUNDED(FE_UPWARD, In, name##_ru arguments, host);                                               \
  ROUNDED(FE_DOWNWARD, In, name##_rd arguments, host)

template <class Integer> Integer saturated(long double x) {
  using Limits = std::numeric_limits<Integer>;
  return Integer(std::clamp<long double>(std::nearbyint(x), Limits::min(), Limits::max()));
}

static void roundings() {
  EACH_WAY(F32, __fadd, (a, b), a + b);
  EACH_WAY(F32, __fsub, (a, b), a - b);
  EACH_WAY(F32, __fmul, (a, b), a * b);
  EACH_WAY(F32, __fdiv, (a, b), a / b);
  EACH_WAY(F32, __frcp, (a), 1 / a);
  EACH_WAY(F32, __fsqrt, (a), sqrtf(a));
  EACH_WAY(F32, __fmaf, (a, b, c), fmaf(a, b, c));
  EACH_WAY(F32, __fmaf_ieee, (a, b, c), fmaf(a, b, c));
  EACH_WAY(F64, __dsub, (a, b), a - b);
  EACH_WAY(F64, __ddiv, (a, b), a / b);
  EACH_WAY(F64, __fma, (a, b, c), fma(a, b, c));
  EACH_WAY(F64, __double2float, (a), float(a));
  EACH_WAY(F32, __float2int, (a == a ? a : 0), saturated<int>(a == a ? a : 0));
  EACH_WAY(F64, __double2ull, (a == a ? a : 0), saturated<u64>(a == a ? a : 0));
  EACH_WAY(I32, __int2float, (a), float(int(a)));
  EACH_WAY(I64, __ll2double, (a), double(i64(a)));
  ROUNDED(FE_TONEAREST, F32, __frsqrt_rn(a), float(1 / sqrtl(a)));
  ROUNDED(FE_TONEAREST, F32, __saturatef(a) + 0, a > 1 ? 1 : a > 0 ? +a : 0);
  ROUNDED(FE_TONEAREST, F64, __hiloint2double(__double2hiint(a), __double2loint(a)), a);
  ROUNDED(FE_TONEAREST, F32, nextafterf(a, b), nextafterf(a, b));
  ROUNDED(FE_TONEAREST, F64, fdim(a, b), fdim(a, b));
  ROUNDED(FE_TONEAREST, F64, fmax(a, b) - min(a, c) + 0, fmax(a, b) - fmin(a, c) + 0);
  // The intrinsics are never fused.
  ROUNDED(FE_TONEAREST, F32, __fmul_rn(a, b) + c, float(double(a) * b) + c);
}

/// `allowed` is the error at `a`, given the exact result and its last place.
#define NEAR(call, low, high, reference, allowed)                                                  \
  sweepWith(                                                                                       \
      #call, randomReals<float>(3 * sweepLength, 1, low, high),                                    \
      [] __device__(float a, float b, float) { return float(call); },                              \
      [](float got, double a, double b, double) {                                                  \
        const double exact = reference, ulp = std::ldexp(1, std::ilogb(exact) - 23);               \
        return std::fabs(got - float(exact)) <= (allowed);                                         \
      })

template <class T> __host__ __device__ float as(float x) { return T(x); }

#define NARROW(name, low, high, reference)                                                         \
  NEAR(h##name(half(a)), low, high, (a = as<half>(a), as<half>(reference)), 0x1p13 * ulp);         \
  NEAR(h2##name(nv_bfloat162(b, a)).y, low, high,                                                  \
       (a = as<nv_bfloat16>(a), as<nv_bfloat16>(reference)), 0x1p16 * ulp)

static void approximations() {
  NEAR(__expf(a), -80, 80, exp(a), (2 + std::floor(std::fabs(1.173 * a))) * ulp);
  NEAR(__exp10f(a), -30, 30, exp10(a), (2 + std::floor(std::fabs(2.97 * a))) * ulp);
  NEAR(__logf(a), 0, 9, log(a), a > 0.5 && a < 2 ? std::exp2(-21.41) : 3 * ulp);
  NEAR(__log2f(a), 0, 9, log2(a), a > 0.5 && a < 2 ? 0x1p-22 : 2 * ulp);
  NEAR(__log10f(a), 0, 9, log10(a), a > 0.5 && a < 2 ? 0x1p-24 : 3 * ulp);
  NEAR(__sinf(a), -3.14, 3.14, sin(a), std::exp2(-21.41));
  NEAR(__cosf(a), -3.14, 3.14, cos(a), std::exp2(-21.19));
  NEAR(__tanf(a), -1, 1, tan(a), 0x1p-19);
  NEAR(__tanhf(a), -9, 9, tanh(a), 0x1p-11 * std::fabs(exact));
  NEAR(__powf(a, b), 0.5, 3, pow(a, b), 12 * ulp);
  NEAR(__fdividef(a, b), -9, 9, a / b, 2 * ulp);
  NARROW(exp, -9, 9, exp(a));
  NARROW(log10, 2, 99, log10(a));
  NARROW(cos, -1, 1, cos(a));
  NARROW(rsqrt, 1, 99, 1 / sqrt(a));
  NARROW(rcp, 1, 99, 1 / a);
}

/// Means the same on both sides, with or without `std::`, for arguments of any type.
__host__ __device__ double spelled(float x, int n) {
  using namespace std;
  static_assert(is_same_v<decltype(sin(x)), float> && is_same_v<decltype(::rsqrt(x)), float>);
  static_assert(is_same_v<decltype(std::pow(x, n)), double> && is_same_v<decltype(log(n)), double>);
  float sine, cosine;
  sincos(x, &sine, &cosine);
  const complex<float> z = exp(complex<float>(x, 1)) * complex<float>(2, x) / complex<float>(x, 3);
  const cuDoubleComplex w =
      cuCdiv(make_cuDoubleComplex(1e300, x), make_cuDoubleComplex(2e300, 1e300));
  return std::sin(x) + ::cos(x) + std::pow(x, n) + pow(2, n) + std::log(n) + atan2(n, x) +
         std::fma(x, n, 1) + std::abs(-long(n)) + abs(-n) + abs(-x) + ::max(x, 0.5) + ::min(x, x) +
         isnan(x) + std::isfinite(n) + rsqrt(x) + sinpi(x) + normcdfinv(x / 4) + erfcx(n) +
         sine * cosine + abs(z) + arg(z) + cuCabs(cuCfma(w, cuConj(w), w)) + CUDART_PI_F +
         (x < CUDART_INF_F);
}

static void spellings() {
  NEAR(spelled(a, 3), 0.5, 3, spelled(a, 3), 4 * ulp);
  const cuComplex z = cuCdivf(make_cuComplex(0x3p99f, 0x1p99f), make_cuComplex(0x1p99f, -0x1p99f));
  expect(z.x == 1 && z.y == 2 && cuCabsf(cuCmulf(z, z)) == 5, "cuCdivf");
  expect(rsqrt(4.0) == 0.5 && cospi(1.0) == -1 && normcdf(0.0) == 0.5, "the host's extras");
  // Results that programs take to be exact.
  NEAR(powf(rintf(a), 3) + exp2f(rintf(b)), -9, 9, pow(rint(a), 3) + exp2(rint(b)), 0);
  NEAR(log10f(exp10f(rintf(a))) + log2(exp2(rint(b + 0.0))), 0, 9, rint(a) + rint(b), 0);
  NEAR(tgammaf(rintf(a)) + cbrtf(rintf(b) * rintf(b) * rintf(b)), 1, 11, tgamma(rint(a)) + rint(b),
       0);
}

int main() {
  roundings();
  approximations();
  spellings();
  std::printf("%d checks\n", checks);
}
