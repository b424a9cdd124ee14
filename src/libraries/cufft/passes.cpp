#include "libraries/cufft/passes.h"

#define POCKETFFT_NO_MULTITHREADING
#define POCKETFFT_CACHE_SIZE 16
#include <pocketfft_hdronly.h>

#include <cstdlib>

/// The linker sends this library's static destructors here, to be dropped: a stream may still be
/// using pocketfft's cache of plans while the program exits.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }

/// And pocketfft's allocations here. It asks `aligned_alloc` for sizes that are no multiple of the
/// alignment, which ends a program that was built with AddressSanitizer.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void* __wrap_aligned_alloc(size_t alignment, size_t bytes) {
  void* memory = nullptr;
  return posix_memalign(&memory, alignment, bytes) == 0 ? memory : nullptr;
}

namespace heddle::libraries::cufft {
namespace {

pocketfft::stride_t byteStrides(const Layout& layout) {
  pocketfft::stride_t strides(layout.strides.begin(), layout.strides.end());
  for (ptrdiff_t& stride : strides) stride *= layout.elementBytes;
  return strides;
}

/// The axis across which threads share the lines that run along `along`: the slowest that has
/// plenty for all, or else the longest.
size_t axisToShare(const Axes& sizes, size_t along, unsigned threads) {
  size_t longest = batchAxis;
  for (size_t axis = 0; axis <= lastAxis; ++axis) {
    if (axis == along) continue;
    if (sizes[axis] >= 4 * int64_t{threads}) return axis;
    if (sizes[axis] > sizes[longest]) longest = axis;
  }
  return longest;
}

template <class Real>
void pass(Work& work, Kind kind, bool forward, size_t along, const View& from, const View& to) {
  using Pair = std::complex<Real>;
  constexpr int64_t leastElements = 1 << 14, linesInVector = 16 / sizeof(Real);
  const Axes sizes = (kind == Kind::ComplexToReal ? to : from).layout.sizes;
  const pocketfft::stride_t fromStrides = byteStrides(from.layout),
                            toStrides = byteStrides(to.layout);
  const size_t shared = axisToShare(sizes, along, work.threads());
  const int64_t slice = product(sizes) / sizes[shared];
  // pocketfft is quickest on whole vectors of lines.
  const int64_t unit = slice / sizes[along] < linesInVector ? linesInVector : 1;

  const auto transformSlices = [&](int64_t begin, int64_t end) {
    pocketfft::shape_t shape(sizes.begin(), sizes.end());
    shape[shared] = std::min(end * unit, sizes[shared]) - begin * unit;
    const void* source = from.data + begin * unit * fromStrides[shared];
    void* target = to.data + begin * unit * toStrides[shared];
    if (kind == Kind::RealToComplex)
      pocketfft::r2c(shape, fromStrides, toStrides, along, forward,
                     static_cast<const Real*>(source), static_cast<Pair*>(target), Real(1));
    else if (kind == Kind::ComplexToReal)
      pocketfft::c2r(shape, fromStrides, toStrides, along, forward,
                     static_cast<const Pair*>(source), static_cast<Real*>(target), Real(1));
    else
      pocketfft::c2c(shape, fromStrides, toStrides, {along}, forward,
                     static_cast<const Pair*>(source), static_cast<Pair*>(target), Real(1));
  };
  work.inParallel((sizes[shared] + unit - 1) / unit, leastElements / (slice * unit),
                  transformSlices);
}

} // namespace

template <class Real>
void runPasses(Work& work, Kind kind, bool forward, const View& input, const View& output) {
  const Axes& sizes = input.layout.sizes;
  const auto slowerPasses = [&](View from, const View& to) {
    for (size_t axis = lastAxis - 1; axis > batchAxis; --axis)
      if (sizes[axis] > 1)
        pass<Real>(work, Kind::ComplexToComplex, forward, axis, std::exchange(from, to), to);
  };
  if (kind != Kind::ComplexToReal) {
    pass<Real>(work, kind, forward, lastAxis, input, output);
    return slowerPasses(output, output);
  }

  // The real pass comes last, and the output is too small for what comes before it.
  View halfway = input;
  std::unique_ptr<std::byte[]> scratch;
  if (sizes[1] * sizes[2] > 1 && input.data != output.data) {
    halfway.layout = Layout::dense(sizes, input.layout.elementBytes);
    scratch = std::make_unique_for_overwrite<std::byte[]>(halfway.layout.spanBytes());
    halfway.data = scratch.get();
  }
  slowerPasses(input, halfway);
  pass<Real>(work, kind, forward, lastAxis, halfway, output);
}
template void runPasses<float>(Work&, Kind, bool, const View&, const View&);
template void runPasses<double>(Work&, Kind, bool, const View&, const View&);

} // namespace heddle::libraries::cufft
