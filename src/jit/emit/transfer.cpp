#include "jit/emit/transfer.h"

#include <llvm/Analysis/VectorUtils.h>

namespace heddle::jit {
namespace {

unsigned bytesOf(llvm::Type* type) { return type->getScalarSizeInBits() / 8; }

/// The same places, with an index.
Pointers indexed(Gang& g, Pointers pointers) {
  if (!pointers.index) pointers.index = g.ramp(g.getInt32Ty());
  // A constant offset for each lane needs no scale.
  if (auto* known = llvm::dyn_cast<llvm::Constant>(pointers.index);
      known && pointers.scale < INT32_MAX / ir::warpSize && known == g.ramp(g.getInt32Ty()))
    return {pointers.base, g.ramp(g.getInt32Ty(), pointers.scale), 1, pointers.isContended,
            pointers.hasSlack};
  return pointers;
}

Value* addressAt(Gang& g, const Pointers& pointers, Value* index, size_t offset) {
  Value* base = g.at(pointers.base, offset);
  if (pointers.scale <= 8)
    return g.CreateGEP(llvm::ArrayType::get(g.getInt8Ty(), pointers.scale), base, index);
  Value* wide = g.CreateSExt(index, index->getType()->getWithNewBitWidth(64));
  return g.at(base, g.CreateMul(wide, Gang::like(wide, pointers.scale)));
}

bool hasQuickScatter(const Gang& g, llvm::Type* element) {
  return g.target.hasMaskRegisters && bytesOf(element) >= 4;
}

/// An inactive lane gets the index of an active one.
Value* safeIndex(Gang& g, Value* index) {
  if (g.isFull()) return index;
  return g.CreateSelect(g.mask(), index, g.splat(g.CreateExtractElement(index, g.firstLane())));
}

Value* gatherOne(Gang& g, const Pointers& from, llvm::Type* element, size_t offset) {
  // LLVM would branch for each lane; reading an active lane's address again does not.
  const bool masks = g.target.hasGathers && bytesOf(element) >= 4;
  llvm::Type* type = g.vectorOf(element);
  return g.CreateMaskedGather(
      type, addressAt(g, from, masks ? from.index : safeIndex(g, from.index), offset),
      llvm::Align(1), masks ? g.mask() : nullptr, llvm::Constant::getNullValue(type));
}

/// Reads up to four words for each lane in one move, and transposes them four lanes at a time.
llvm::SmallVector<Value*> readRecords(Gang& g, const Pointers& from, size_t offset,
                                      unsigned words) {
  Value* index = safeIndex(g, from.index);
  llvm::SmallVector<Value*> rows;
  for (unsigned first = 0; first < 4; ++first) {
    llvm::SmallVector<Value*> records;
    for (unsigned lane = first; lane < g.width; lane += 4)
      records.push_back(
          g.CreateShuffleVector(g.load(llvm::FixedVectorType::get(g.getInt32Ty(), words),
                                       addressAt(g, from, g.laneOf(index, lane), offset)),
                                llvm::createSequentialMask(0, words, 4 - words)));
    rows.push_back(g.concatenate(records));
  }
  const auto zip = [&](Value* a, Value* b, unsigned half) {
    llvm::SmallVector<int, ir::warpSize> pattern;
    for (unsigned lane = 0; lane < g.width; ++lane)
      pattern.push_back(
          static_cast<int>(lane / 4 * 4 + 2 * half + lane % 4 / 2 + lane % 2 * g.width));
    return g.CreateShuffleVector(a, b, pattern);
  };
  for (unsigned round = 0; round < 2; ++round)
    rows = {zip(rows[0], rows[2], 0), zip(rows[0], rows[2], 1), zip(rows[1], rows[3], 0),
            zip(rows[1], rows[3], 1)};
  rows.truncate(words);
  return rows;
}

/// The checks leave room to read whole words.
llvm::SmallVector<Value*> gatherWords(Gang& g, const Pointers& from, unsigned count) {
  llvm::SmallVector<Value*> words;
  while (words.size() < count) {
    const size_t offset = 4 * words.size(), left = count - words.size();
    if (left == 1) {
      words.push_back(gatherOne(g, from, g.getInt32Ty(), offset));
    } else if (left == 2) {
      Value* pairs = gatherOne(g, from, g.getInt64Ty(), offset);
      for (const unsigned shift : {0, 32})
        words.push_back(g.CreateTrunc(g.CreateLShr(pairs, shift), g.vectorOf(g.getInt32Ty())));
    } else {
      words.append(readRecords(g, from, offset, left == 3 ? 3 : 4));
    }
  }
  return words;
}

llvm::SmallVector<Value*> gather(Gang& g, const Pointers& from, llvm::Type* element,
                                 unsigned count) {
  const unsigned bytes = bytesOf(element);
  llvm::SmallVector<Value*> results;
  if (!from.hasSlack || g.width < 4 || (count == 1 && (bytes >= 4 || !g.target.hasGathers))) {
    for (size_t i = 0; i < count; ++i) results.push_back(gatherOne(g, from, element, i * bytes));
    return results;
  }
  const llvm::SmallVector<Value*> words = gatherWords(g, from, (bytes * count + 3) / 4);
  llvm::Type* type = g.vectorOf(element);
  for (unsigned start = 0; start < bytes * count; start += bytes) {
    Value* value = g.CreateZExtOrTrunc(g.CreateLShr(words[start / 4], start % 4 * 8UL), type);
    if (bytes == 8)
      value = g.CreateOr(value, g.CreateShl(g.CreateZExt(words[start / 4 + 1], type), 32));
    results.push_back(value);
  }
  return results;
}

/// How many lanes lie side by side in the block: fewer than a gang if that spans several rows.
unsigned rowLanes(const Gang& g) {
  const Dim3 block = g.plan.block;
  const bool spansRows = block.y * block.z > 1 && block.x < g.width && g.width % block.x == 0;
  return spansRows && block.x >= 8 ? block.x : g.width;
}

/// The start of each row of lanes, as scalar indices.
llvm::SmallVector<Value*> rowStarts(Gang& g, Value* index) {
  llvm::SmallVector<Value*> starts;
  for (unsigned lane = 0; lane < g.width; lane += rowLanes(g))
    starts.push_back(g.CreateExtractElement(index, lane));
  return starts;
}

/// Whether every lane is active, and within each row the indices are `step` apart.
Value* rowsStepBy(Gang& g, Value* index, uint64_t step) {
  llvm::SmallVector<Value*> rows;
  for (Value* start : rowStarts(g, index))
    rows.push_back(g.CreateAdd(g.CreateVectorSplat(rowLanes(g), start),
                               g.slice(g.ramp(start->getType(), step), 0, rowLanes(g))));
  return g.CreateICmpEQ(g.CreateAnd(g.bitsOf(g.CreateICmpEQ(index, g.concatenate(rows))), g.active),
                        g.allLanes);
}

llvm::SmallVector<Value*> deinterleaved(Gang& g, Value* data, unsigned count) {
  llvm::SmallVector<Value*> vectors;
  for (unsigned i = 0; i < count; ++i) vectors.push_back(g.slice(data, i, g.width, count));
  return vectors;
}

/// Reads for rows of lanes, each of which has a start and then goes on by `stride`: nothing, an
/// element, or all that a lane reads.
llvm::SmallVector<Value*> readRows(Gang& g, llvm::ArrayRef<Value*> starts, size_t stride,
                                   llvm::Type* element, unsigned count) {
  const size_t bytes = bytesOf(element);
  const auto lanes = static_cast<unsigned>(g.width / starts.size());
  const auto read = [&](size_t offset, unsigned each) {
    llvm::SmallVector<Value*> rows;
    for (Value* start : starts)
      rows.push_back(stride == 0 ? g.CreateVectorSplat(lanes, g.load(element, g.at(start, offset)))
                                 : g.load(llvm::FixedVectorType::get(element, lanes * each),
                                          g.at(start, offset)));
    return g.concatenate(rows);
  };
  if (stride > bytes) return deinterleaved(g, read(0, count), count);
  llvm::SmallVector<Value*> results;
  for (size_t i = 0; i < count; ++i) results.push_back(read(i * bytes, 1));
  return results;
}

/// Reads whole rows if the indices turn out to allow it.
llvm::SmallVector<Value*> readRowsOrGather(Gang& g, const Pointers& from, llvm::Type* element,
                                           unsigned count) {
  llvm::BasicBlock* done = g.newBlock();
  llvm::SmallVector<llvm::PHINode*> results;
  for (unsigned i = 0; i < count; ++i)
    results.push_back(llvm::PHINode::Create(g.vectorOf(element), 3, "", done));
  const auto finish = [&](llvm::ArrayRef<Value*> vectors) {
    for (unsigned i = 0; i < count; ++i) results[i]->addIncoming(vectors[i], g.GetInsertBlock());
    g.CreateBr(done);
  };
  const auto tryRows = [&](size_t stride) {
    if (stride % from.scale != 0) return;
    llvm::BasicBlock *yes = g.newBlock("rows"), *no = g.newBlock();
    g.CreateCondBr(rowsStepBy(g, from.index, stride / from.scale), yes, no);
    g.SetInsertPoint(yes);
    llvm::SmallVector<Value*> starts = rowStarts(g, from.index);
    for (Value*& start : starts) start = addressAt(g, from, start, 0);
    finish(readRows(g, starts, stride, element, count));
    g.SetInsertPoint(no);
  };
  tryRows(size_t{bytesOf(element)} * (from.mayOverlap ? 1 : count));
  if (rowLanes(g) < g.width) tryRows(0);
  finish(gather(g, from, element, count));
  g.SetInsertPoint(done);
  return {results.begin(), results.end()};
}

bool isWorthTesting(const Pointers& places, size_t bytes) {
  return places.mayBeContiguous && bytes % places.scale == 0;
}

void scatter(Gang& g, const Pointers& to, llvm::ArrayRef<Value*> vectors) {
  llvm::Type* element = vectors[0]->getType()->getScalarType();
  const size_t bytes = bytesOf(element);
  if (hasQuickScatter(g, element)) {
    for (size_t i = 0; i < vectors.size(); ++i)
      g.CreateMaskedScatter(vectors[i], addressAt(g, to, to.index, i * bytes), llvm::Align(bytes),
                            g.mask());
    return;
  }
  forEachPointer(g, to, vectors, [&](Value*, Value* pointer, llvm::ArrayRef<Value*> elements) {
    for (size_t i = 0; i < elements.size(); ++i) g.store(elements[i], g.at(pointer, i * bytes));
  });
}

Value* interleaved(Gang& g, llvm::ArrayRef<Value*> vectors) {
  return g.CreateShuffleVector(
      g.concatenate(vectors),
      llvm::createInterleaveMask(g.width, static_cast<unsigned>(vectors.size())));
}

void writeContiguous(Gang& g, const Pointers& to, llvm::ArrayRef<Value*> vectors) {
  Value* data = interleaved(g, vectors);
  if (g.isFull()) return g.store(data, to.base);
  const auto mask = [&] {
    return g.CreateShuffleVector(
        g.mask(), llvm::createReplicatedMask(static_cast<unsigned>(vectors.size()), g.width));
  };
  if (g.target.hasMaskRegisters) {
    g.CreateMaskedStore(data, to.base, llvm::Align(1), mask());
    return;
  }
  if (!to.isContended)
    return g.store(g.CreateSelect(mask(), data, g.load(data->getType(), to.base)), to.base);
  llvm::BasicBlock *some = g.newBlock("some"), *done = g.newBlock();
  g.expect(g.CreateICmpEQ(g.active, g.allLanes), some);
  g.store(data, to.base);
  g.CreateBr(done);
  g.SetInsertPoint(some);
  if (g.target.hasGathers && bytesOf(data->getType()) >= 4)
    g.CreateMaskedStore(data, to.base, llvm::Align(1), mask());
  else
    scatter(g, indexed(g, to), vectors);
  g.CreateBr(done);
  g.SetInsertPoint(done);
}

} // namespace

llvm::SmallVector<Value*> readLanes(Gang& g, const Pointers& from, llvm::Type* element,
                                    unsigned count) {
  const size_t bytes = bytesOf(element);
  llvm::SmallVector<Value*> results;
  if (!from.index && from.scale == 0) {
    for (size_t i = 0; i < count; ++i)
      results.push_back(g.load(element, g.at(from.base, i * bytes)));
  } else if (!from.index && (from.scale == bytes * count || from.scale == bytes)) {
    results = readRows(g, from.base, from.scale, element, count);
  } else if (isWorthTesting(from, bytes * count)) {
    results = readRowsOrGather(g, from, element, count);
  } else {
    results = gather(g, indexed(g, from), element, count);
  }
  return results;
}

void writeLanes(Gang& g, const Pointers& to, llvm::ArrayRef<Value*> elements) {
  const size_t bytes = bytesOf(elements[0]->getType());
  const bool onePlace = !to.index && to.scale == 0;
  llvm::SmallVector<Value*> vectors;
  for (size_t i = 0; i < elements.size(); ++i) {
    Value* value = elements[i];
    const bool isVector = value->getType()->isVectorTy();
    if (onePlace)
      g.store(isVector ? g.CreateExtractElement(value, g.lastLane()) : value,
              g.at(to.base, i * bytes));
    else
      vectors.push_back(isVector ? value : g.splat(value));
  }
  if (onePlace) return;
  if (!to.index && to.scale == bytes * vectors.size()) return writeContiguous(g, to, vectors);
  if (!isWorthTesting(to, bytes * vectors.size())) return scatter(g, indexed(g, to), vectors);
  llvm::BasicBlock *inRow = g.newBlock("row"), *apart = g.newBlock("apart"), *done = g.newBlock();
  g.CreateCondBr(rowsStepBy(g, to.index, bytes * vectors.size() / to.scale), inRow, apart);
  g.SetInsertPoint(inRow);
  Value* data = interleaved(g, vectors);
  const auto each = static_cast<unsigned>(rowLanes(g) * vectors.size());
  for (const auto [row, start] : llvm::enumerate(rowStarts(g, to.index)))
    g.store(g.slice(data, static_cast<unsigned>(row) * each, each), addressAt(g, to, start, 0));
  g.CreateBr(done);
  g.SetInsertPoint(apart);
  scatter(g, to, vectors);
  g.CreateBr(done);
  g.SetInsertPoint(done);
}

void forEachPointer(Gang& g, const Pointers& pointers, llvm::ArrayRef<Value*> data,
                    llvm::function_ref<void(Value*, Value*, llvm::ArrayRef<Value*>)> body) {
  const Pointers places = indexed(g, pointers);
  llvm::SmallVector<Value*> inputs{places.index};
  inputs.append(data.begin(), data.end());
  const auto varies = [&](size_t i) { return inputs[i]->getType()->isVectorTy(); };
  const auto visit = [&](Value* lane, auto elementOf) {
    llvm::SmallVector<Value*> own;
    for (size_t i = 0; i < inputs.size(); ++i) own.push_back(varies(i) ? elementOf(i) : inputs[i]);
    body(lane, addressAt(g, places, own[0], 0), llvm::ArrayRef(own).drop_front());
  };

  llvm::BasicBlock* done = g.newBlock();
  // Indices that pass through memory make each lane wait for the stores of the one before.
  constexpr size_t mostUnrolled = 8;
  if (g.inLoop && !pointers.isContended && g.plan.sites.scatters() <= mostUnrolled) {
    llvm::BasicBlock* some = g.newBlock("some");
    g.expect(g.CreateICmpEQ(g.active, g.allLanes), some);
    for (unsigned lane = 0; lane < g.width; ++lane)
      visit(g.getInt64(lane), [&](size_t i) { return g.laneOf(inputs[i], lane); });
    g.CreateBr(done);
    g.SetInsertPoint(some);
  }
  for (size_t i = 0; i < inputs.size(); ++i)
    if (varies(i)) g.store(inputs[i], g.buffer(i));
  g.forEachLane([&](Value* lane) {
    visit(lane, [&](size_t i) {
      llvm::Type* type = inputs[i]->getType()->getScalarType();
      return g.load(type, g.laneAt(g.buffer(i), type, lane));
    });
  });
  g.CreateBr(done);
  g.SetInsertPoint(done);
}

} // namespace heddle::jit
