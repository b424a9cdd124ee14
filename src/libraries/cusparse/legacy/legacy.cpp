#include "libraries/cusparse/legacy/legacy.h"

namespace heddle::libraries::cusparse {

Sparse compressed(const LegacyDescriptor& descriptor, int rows, int columns,
                  std::optional<int> count, const int* offsets, const int* indices, Values values,
                  Blocks blocks) {
  require(rows >= 0 && columns >= 0 && count.value_or(0) >= 0);
  requireSound(blocks);
  require(offsets != nullptr || rows == 0 || count == 0);
  const bool hasBlocks = blocks.height > 1 || blocks.width > 1;
  return {.format = hasBlocks ? CUSPARSE_FORMAT_BSR : CUSPARSE_FORMAT_CSR,
          .rows = int64_t{rows} * blocks.height,
          .columns = int64_t{columns} * blocks.width,
          .stored = count.value_or(Sparse::untold),
          .outer = offsets,
          .inner = indices,
          .values = values.pointer,
          .type = values.type,
          .indexing = fromBase(descriptor.base),
          .blockRows = blocks.height,
          .blockColumns = blocks.width,
          .blocksByRows = isByRows(blocks.direction),
          .fill = descriptor.fill,
          .diagonal = descriptor.diagonal};
}

const LegacyDescriptor& general(cusparseMatDescr_t descriptor) {
  const LegacyDescriptor& found = descriptorOf(descriptor);
  require(found.type == CUSPARSE_MATRIX_TYPE_GENERAL, CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED);
  return found;
}

void requireRoomForOffsets(Work& work, const Names& names, const void* offsets, int64_t lines) {
  if (offsets == nullptr) return;
  work.reach(names.offsets, Use::Workspace, offsets, sizeof(int), {lines + 1},
             [] { return std::vector<Shape::Run>(); });
}

} // namespace heddle::libraries::cusparse
