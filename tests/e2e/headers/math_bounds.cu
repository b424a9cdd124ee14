// Holds each math function to the error that CUDA documents for it, against long double on the
// host. Prints a line for each: its name, its type, its largest error, its bound and the operands
// of that error. Arguments: how many seeded operands to try, and a single function's name.
#include "math_reference.h"

#include "../../programs/check.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <random>

static int seededCount = 1500;
static const char* onlyName = nullptr;

struct Rule {
  const char* name;
  double floatUlps, doubleUlps;
  double low, high; ///< Where many of the first operands lie.
  /// The absolute error allowed in place of ulps at x, or zero.
  double (*absolute)(double x, bool single) = [](double, bool) { return 0.0; };
};

template <class T> std::vector<T> edges() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values;
  for (T x :
       {T(0), Limits::denorm_min(), Limits::min(), Limits::epsilon(), std::nextafter(T(0.5), T(0)),
        T(0.5), T(0.75), T(1), T(1.5), T(2), T(2.5), T(3), T(8), T(10), 1 / Limits::epsilon() + 1,
        T(0x1p64), Limits::max(), Limits::infinity(), Limits::quiet_NaN()})
    values.insert(values.end(), {x, -x});
  return values;
}

/// Any bits, a number in the range, a moderate number, or one beside a zero, a pole or a seam.
template <class T> T operand(std::mt19937_64& random, double low, double high) {
  const auto uniform = [&](double a, double b) { return a + (b - a) * (random() >> 11) * 0x1p-53; };
  const double sign = random() % 2 ? 1 : -1;
  switch (random() % 8) {
  case 0: return __builtin_bit_cast(T, std::conditional_t < sizeof(T) == 4, u32, u64 > (random()));
  case 1: return T(sign * std::exp2(uniform(-60, 60)));
  case 2: return T(uniform(-3, 3));
  case 3:
  case 4:
  case 5: return T(uniform(low, high));
  }
  // The last two come nearest to a multiple of pi/2 among floats and among doubles.
  const double zeros[] = {2.404825557695773, 5.520078110286311,    3.8317059702075125,
                          7.015586669815619, 0.8935769662791675,   3.957678419314858,
                          7.086051060301773, 2.197141326031017,    5.429681040794135,
                          0x1.f37c8ap95,     0x1.6ac5b262ca1ffp849};
  const double points[] = {1, (random() % 48) / 4.0, zeros[random() % std::size(zeros)],
                           double(reference::pi / 2 * std::floor(std::exp2(uniform(0, 34))))};
  const double offset = uniform(-1, 1) * std::exp2(-uniform(0, std::numeric_limits<T>::digits + 8));
  return T(sign * points[random() % 4] * (1 + Exact(offset)));
}

/// How many numbers `got` is from the rounded `exact`. NaNs, zeros and infinities must be just so.
template <class T> double ulps(T got, Exact exact) {
  const T wanted = T(exact);
  if (std::isnan(got) || std::isnan(wanted))
    return std::isnan(got) == std::isnan(wanted) ? 0 : INFINITY;
  if (std::signbit(got) != std::signbit(wanted)) return INFINITY;
  if ((exact == 0 || std::isinf(exact)) && got != wanted) return INFINITY;
  using Bits = std::conditional_t<sizeof(T) == 4, int, i64>;
  return double(std::abs(__builtin_bit_cast(Bits, got) - __builtin_bit_cast(Bits, wanted)));
}

template <class T, class Function> __global__ void apply(Function f, T* x, const T* y, u32 count) {
  if (const u32 i = globalIndex(); i < count) x[i] = f(x[i], y[i]);
}

template <class T>
void measure(const Rule& rule, void (*launch)(T*, const T*, u32), Exact (*exact)(Exact, Exact),
             bool binary) {
  const bool single = sizeof(T) == sizeof(float);
  const double bound = single ? rule.floatUlps : rule.doubleUlps;
  if (onlyName && std::strcmp(onlyName, rule.name) != 0) return;
  std::vector<T> xs, ys;
  for (T y : binary ? edges<T>() : std::vector<T>{0})
    for (T x : edges<T>()) xs.push_back(x), ys.push_back(y);
  std::mt19937_64 random(1);
  for (int i = 0; i < seededCount; ++i) {
    // Signalling NaNs are quietened, since C leaves them open.
    const auto quiet = [](T x) { return std::isnan(x) ? T(NAN) : x; };
    const double range = i % 2 && single && rule.high > 700 ? 7 : 1;
    xs.push_back(quiet(operand<T>(random, rule.low / range, rule.high / range)));
    ys.push_back(quiet(operand<T>(random, -rule.high * rule.high, rule.high * rule.high)));
  }
  const DeviceArray<T> x(xs), y(ys);
  launch(x, y, u32(xs.size()));
  const std::vector<T> results = x.read();

  double worst = 0;
  size_t where = 0;
  for (size_t i = 0; i < xs.size(); ++i) {
    const Exact wanted = exact(xs[i], ys[i]);
    double error = ulps(results[i], wanted);
    if (std::fabs(results[i] - wanted) < rule.absolute(xs[i], single)) error = 0;
    if (error > worst) worst = error, where = i;
  }
  std::printf("%s %s %g %g %a %a\n", rule.name, single ? "float" : "double", worst, bound,
              double(xs[where]), double(ys[where]));
}

#define LAUNCH(T, expression)                                                                      \
  [](T* xs, const T* ys, u32 count) {                                                              \
    const auto f = [] __device__(T x, T y __attribute__((unused))) {                               \
      [[maybe_unused]] int n;                                                                      \
      [[maybe_unused]] T other;                                                                    \
      return T(expression);                                                                        \
    };                                                                                             \
    apply<<<(count + 127) / 128, 128>>>(f, xs, ys, count);                                         \
  }
#define EXACT(expression)                                                                          \
  [](Exact x, [[maybe_unused]] Exact y) {                                                          \
    [[maybe_unused]] int n;                                                                        \
    [[maybe_unused]] Exact other;                                                                  \
    return Exact(expression);                                                                      \
  }

// The rest of a row is a Rule, less its name.
#define ROW(name, binary, ofFloat, ofDouble, exact, ...)                                           \
  measure<float>({name, __VA_ARGS__}, LAUNCH(float, ofFloat), EXACT(exact), binary);               \
  measure<double>({name, __VA_ARGS__}, LAUNCH(double, ofDouble), EXACT(exact), binary)
#define UNARY(name, exact, ...) ROW(#name, false, name##f(x), name(x), exact, __VA_ARGS__)
#define STANDARD(name, ...) UNARY(name, name##l(x), __VA_ARGS__)
#define EXTRA(name, ...) UNARY(name, reference::name(x), __VA_ARGS__)
#define BINARY(name, ...) ROW(#name, true, name##f(x, y), name(x, y), name##l(x, y), __VA_ARGS__)
#define OVERLOADED(name, binary, expression, ...)                                                  \
  ROW(name, binary, expression, expression, expression, __VA_ARGS__)

// CUDA promises nothing beside the negative zeros of lgamma, and an absolute error for waves.
static double nearGammaZeros(double x, bool single) {
  return x > (single ? -10.001 : -23.0001) && x < -2.2637 ? single ? 1e-6 : 2e-15 : 0;
}

template <int from> double beyond(double x, bool single) {
  return std::fabs(x) < from ? 0 : single ? 2.2e-6 : 5e-12;
}

template <class T> __host__ __device__ int exponent(T y) {
  return std::fabs(y) < 2500 ? int(y) : 0;
}

/// C gives at least three of the quotient's bits, and CUDA just those.
template <class T> __host__ __device__ int quotientBits(T x, T y) {
  int bits = 0;
  return std::isnan(std::remquo(x, y, &bits)) ? 0 : bits % 8;
}

static void exactFunctions() {
  STANDARD(fabs, 0, 0, -9, 9);
  STANDARD(floor, 0, 0, -9, 9);
  STANDARD(ceil, 0, 0, -9, 9);
  STANDARD(trunc, 0, 0, -9, 9);
  STANDARD(rint, 0, 0, -9, 9);
  STANDARD(nearbyint, 0, 0, -9, 9);
  STANDARD(round, 0, 0, -9, 9);
  STANDARD(logb, 0, 0, -9, 9);
  BINARY(copysign, 0, 0, -9, 9);
  BINARY(fmod, 0, 0, -1, 1);
  BINARY(remainder, 0, 0, -1, 1);
  OVERLOADED("remquo", true, quotientBits(x, y), 0, 0, -1, 1);
  OVERLOADED("ilogb", false, std::ilogb(x), 0, 0, -9, 9);
  OVERLOADED("frexp", false, std::frexp(x, &n), 0, 0, -9, 9);
  OVERLOADED("frexp.exponent", false, (std::frexp(x, &n), n), 0, 0, -9, 9);
  OVERLOADED("modf", false, std::modf(x, &other), 0, 0, -9, 9);
  OVERLOADED("modf.whole", false, (std::modf(x, &other), other), 0, 0, -9, 9);
  OVERLOADED("ldexp", true, std::ldexp(x, exponent(y)), 0, 0, -35, 35);
  OVERLOADED("scalbln", true, std::scalbln(x, long(exponent(y)) << (y > 2 ? 32 : 0)), 0, 0, -9, 9);
  OVERLOADED("lrint", false, std::fabs(x) < 0x1p62 ? std::lrint(x) : 0, 0, 0, -9, 9);
  OVERLOADED("llround", false, std::fabs(x) < 0x1p62 ? std::llround(x) : 0, 0, 0, -9, 9);
}

static void roots() {
  UNARY(rsqrt, 1 / sqrtl(x), 2, 1, 0, 9);
  STANDARD(cbrt, 1, 1, -30, 30);
  UNARY(rcbrt, 1 / cbrtl(x), 1, 1, -30, 30);
  BINARY(hypot, 3, 2, -1, 1);
  ROW("rhypot", true, rhypotf(x, y), rhypot(x, y), 1 / hypotl(x, y), 2, 1, -1, 1);
#define LENGTH(name, exact, single, twice, ...)                                                    \
  ROW(#name, true, name##f(__VA_ARGS__), name(__VA_ARGS__), exact, single, twice, -1, 1)
  LENGTH(norm3d, hypotl(hypotl(x, y), x), 3, 2, x, y, x);
  LENGTH(rnorm3d, 1 / hypotl(hypotl(x, y), y), 2, 1, x, y, y);
  LENGTH(norm4d, hypotl(x, y) * sqrtl(2), 3, 2, x, y, y, x);
  LENGTH(rnorm4d, 1 / hypotl(x, y) / sqrtl(2), 2, 1, x, x, y, y);
  LENGTH(norm, fabsl(x), 0, 0, 1, &x);
  LENGTH(rnorm, 1 / fabsl(x), 1, 1, 1, &x);
}

static void elementaryFunctions() {
  STANDARD(exp, 2, 1, -750, 750);
  STANDARD(exp2, 2, 1, -1100, 1100);
  STANDARD(exp10, 2, 1, -330, 330);
  STANDARD(expm1, 1, 1, -100, 720);
  STANDARD(log, 1, 1, 0, 4);
  STANDARD(log2, 1, 1, 0, 4);
  STANDARD(log10, 2, 1, 0, 4);
  STANDARD(log1p, 1, 1, -1, 3);
  BINARY(pow, 4, 2, 0, 12);
  // The logarithm's error counts most where the result is about to overflow.
  OVERLOADED("pow.single", true, std::pow(x, 128 * std::fmod(y, decltype(y)(4))), 4, 2, 0.6, 1.5);
  OVERLOADED("pow.double", true, std::pow(x, 1024 * std::fmod(y, decltype(y)(4))), 4, 2, 0.6, 1.5);
  STANDARD(sinh, 3, 2, -720, 720);
  STANDARD(cosh, 2, 1, -720, 720);
  STANDARD(tanh, 2, 1, -1, 1);
  STANDARD(asinh, 3, 3, -9, 9);
  STANDARD(acosh, 4, 3, 1, 9);
  STANDARD(atanh, 3, 2, -1, 1);

  STANDARD(sin, 2, 2, -2e5, 2e5);
  STANDARD(cos, 2, 2, -2e9, 2e9);
  STANDARD(tan, 4, 2, -50, 50);
  EXTRA(sinpi, 1, 2, -9, 9);
  EXTRA(cospi, 1, 2, -9, 9);
#define BOTH(name, exact, single)                                                                  \
  ROW(#name ".sine", false, (name##f(x, &y, &other), y), (name(x, &y, &other), y), exact(sin),     \
      single, 2, -9, 9);                                                                           \
  ROW(#name ".cosine", false, (name##f(x, &other, &y), y), (name(x, &other, &y), y), exact(cos),   \
      single, 2, -9, 9)
#define IN_RADIANS(name) name##l(x)
#define IN_HALF_TURNS(name) reference::name##pi(x)
  BOTH(sincos, IN_RADIANS, 2);
  BOTH(sincospi, IN_HALF_TURNS, 1);
  STANDARD(asin, 2, 2, -1, 1);
  STANDARD(acos, 2, 2, -1, 1);
  STANDARD(atan, 2, 2, -2, 2);
  BINARY(atan2, 3, 2, -1, 1);
}

static void specialFunctions() {
  STANDARD(erf, 2, 2, -5, 5);
  STANDARD(erfc, 4, 5, -5, 28);
  EXTRA(erfcx, 4, 4, -28, 50);
  EXTRA(erfinv, 2, 5, -1, 1);
  EXTRA(erfcinv, 4, 6, 0, 2);
  EXTRA(normcdf, 5, 5, -40, 9);
  EXTRA(normcdfinv, 5, 8, 0, 1);
  STANDARD(lgamma, 6, 4, -30, 30, nearGammaZeros);
  STANDARD(tgamma, 5, 10, -190, 180);
  EXTRA(j0, 9, 7, -12, 12, beyond<8>);
  EXTRA(j1, 9, 7, -12, 12, beyond<8>);
  EXTRA(y0, 9, 7, 0, 12, beyond<8>);
  EXTRA(y1, 9, 7, 0, 12, beyond<8>);
  ROW("jn.5", false, jnf(5, x), jn(5, x), jnl(5, x), 9, 20, -20, 20, beyond<4>);
  ROW("jn.128", false, jnf(128, x), jn(128, x), jnl(128, x), 9, 200, -300, 300, beyond<64>);
  ROW("yn.5", false, ynf(5, x), yn(5, x), ynl(5, x), 15, 15, 0, 20, beyond<5>);
  UNARY(cyl_bessel_i0, reference::besselI(0, x), 6, 6, -20, 20);
  UNARY(cyl_bessel_i1, reference::besselI(1, x), 6, 6, -20, 20);
}

int main(int count, char** arguments) {
  if (count > 1) seededCount = std::atoi(arguments[1]);
  if (count > 2) onlyName = arguments[2];
  exactFunctions();
  roots();
  elementaryFunctions();
  specialFunctions();
}
