// The most that an input may ask of Heddle, so that none can take all its memory, stack or time.
// docs/limits.md lists them, and tests/e2e/test_limits.py goes past each.
#pragma once

#include <cstddef>

namespace heddle::limit {

// An image.
constexpr size_t ptxBytes = 512 << 20;      ///< Of one module.
constexpr size_t expandedBytes = 512 << 20; ///< Of the entries that are taken from one fatbin.
constexpr size_t modulesInCubin = 1 << 14;

// A declaration, or a function's text.
constexpr size_t variableBytes = size_t{1} << 46; ///< Low enough that sums do not overflow.
constexpr size_t dimensions = 32;
constexpr size_t parameterBytes = 1 << 20; ///< Of a kernel. A GPU's own limit is far lower.
constexpr size_t scopeDepth = 1024;
constexpr size_t expressionDepth = 64;
constexpr size_t numberedNameBytes = 64 << 10; ///< What all of a function's `name<N>` spell out.
constexpr size_t inlinedLines = 256;           ///< Further callers are left out, and not refused.

// A kernel, with all that it calls.
constexpr size_t statements = 1 << 21;
constexpr size_t registers = 1 << 21;
constexpr size_t operations = 1 << 23;
constexpr size_t loopDepth = 1024;

// The user's own files.
constexpr size_t modelBytes = 1 << 20;
constexpr size_t modelEntries = 4096;
constexpr size_t suppressionBytes = 16 << 20;
constexpr size_t baselineBytes = size_t{4} << 30; ///< A profile lists every launch.
constexpr size_t jsonDepth = 64;

} // namespace heddle::limit
