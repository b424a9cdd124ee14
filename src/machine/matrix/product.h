// D = A * B + C on tiles, with the arithmetic of Hopper's tensor cores.
#pragma once

#include "ir/matrix.h"
#include "machine/operations.h"

namespace heddle::machine {

constexpr unsigned mostRowTiles = 4, mostDepthTiles = 4;

struct Product {
  ir::ProductForm form;
  const ir::Lanes* const* a;
  const ir::Lanes* const* b;
  const ir::Lanes* const* c;
  ir::Lanes* const* d;
  /// For each row of an A that was sparse, a bit for each byte that was stored. The zeros between
  /// those are not multiplied, and so make no NaN of an infinity.
  const uint64_t* stored = nullptr;
};

/// Takes the metadata and the selector of a sparse A from the operation's last operands.
void multiply(const Operation& operation, const Product& product);

// By the type of the sums. A is dense.
void multiplyFloats(const Product& product);
void multiplyDoubles(const Product& product);
void multiplyIntegers(const Product& product);

/// A faster `multiplyFloats` for f16, bf16 and tf32 of ordinary size, on CPUs with AVX2. For
/// anything else it returns false, and may have written to D.
bool multiplyOrdinaryFloats(const Product& product);

} // namespace heddle::machine
