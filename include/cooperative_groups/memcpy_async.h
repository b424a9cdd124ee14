// Copies that a group's threads share. Only those from global to shared memory are asynchronous.
#ifndef _COOPERATIVE_GROUPS_MEMCPY_ASYNC
#define _COOPERATIVE_GROUPS_MEMCPY_ASYNC

#ifdef __CUDA__
#include "../cooperative_groups.h"
#include "../cuda_pipeline_primitives.h"

namespace cooperative_groups {
namespace __detail {

/// Copies all the whole chunks, and gives the bytes in them.
template <class Chunk, class Group>
HEDDLE_INTRINSIC size_t copyChunks(const Group& group, char* to, const char* from, size_t bytes) {
  constexpr size_t size = sizeof(Chunk);
  const bool isAsynchronous = __isShared(to) && __isGlobal(from);
  for (size_t at = group.thread_rank() * size; at + size <= bytes; at += group.size() * size) {
    if (isAsynchronous)
      __pipeline_memcpy_async(to + at, from + at, size);
    else
      __builtin_memcpy(reinterpret_cast<Chunk*>(to + at), reinterpret_cast<const Chunk*>(from + at),
                       size);
  }
  return bytes - bytes % size;
}

} // namespace __detail

/// `bytes` may be a cuda::aligned_size_t.
template <class Group, class Element, class Size>
HEDDLE_INTRINSIC void memcpy_async(const Group& group, Element* destination, const Element* source,
                                   const Size& bytes) {
  char* const to = reinterpret_cast<char*>(destination);
  const char* const from = reinterpret_cast<const char*>(source);
  const size_t addresses = reinterpret_cast<size_t>(to) | reinterpret_cast<size_t>(from);
  size_t done = 0;
  if (addresses % 16 == 0) done = __detail::copyChunks<uint4>(group, to, from, bytes);
  if (addresses % 4 == 0)
    done += __detail::copyChunks<unsigned>(group, to + done, from + done, size_t(bytes) - done);
  for (size_t at = done + group.thread_rank(); at < size_t(bytes); at += group.size())
    to[at] = from[at];
  __pipeline_commit();
}

/// Copies as many elements as both sides have.
template <class Group, class Element, class ToCount, class FromCount>
HEDDLE_INTRINSIC void memcpy_async(const Group& group, Element* destination, const ToCount& room,
                                   const Element* source, const FromCount& count) {
  cooperative_groups::memcpy_async(group, destination, source,
                                   __heddle::lesser<size_t>(room, count) * sizeof(Element));
}

/// Waits for all but the latest copies.
template <unsigned latest, class Group> HEDDLE_INTRINSIC void wait_prior(const Group& group) {
  __pipeline_wait_prior(latest);
  group.sync();
}

template <class Group> HEDDLE_INTRINSIC void wait(const Group& group) { wait_prior<0>(group); }

} // namespace cooperative_groups
#endif

#endif
