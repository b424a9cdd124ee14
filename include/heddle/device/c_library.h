// The part of the C and C++ libraries that device code has. Each function overloads the host's.
#pragma once

#include "common.h"

extern "C" {
__device__ void* malloc(size_t size) __attribute__((nothrow, malloc));
__device__ void free(void* pointer) __attribute__((nothrow));
__device__ void* __cuda_syscall_aligned_malloc(size_t size, size_t alignment);
__device__ void __assertfail(const char* message, const char* file, unsigned line,
                             const char* function, size_t characterSize);

// Clang packs the arguments and calls vprintf.
__device__ int printf(const char* format, ...);
}

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winline-new-delete"

// Clang's <new> defines these. Declared so, they leave an allocation the line of its caller.
HEDDLE_INTRINSIC void* operator new(size_t size);
HEDDLE_INTRINSIC void* operator new[](size_t size);
HEDDLE_INTRINSIC void operator delete(void* pointer) noexcept;
HEDDLE_INTRINSIC void operator delete[](void* pointer) noexcept;
#if __cplusplus >= 201402L
HEDDLE_INTRINSIC void operator delete(void* pointer, size_t size) noexcept;
HEDDLE_INTRINSIC void operator delete[](void* pointer, size_t size) noexcept;
#endif

// Programs count on nvcc to include these.
#include <assert.h>
#include <limits.h>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <utility>

HEDDLE_INTRINSIC __attribute__((noreturn)) void __trap() { __builtin_trap(); }
HEDDLE_INTRINSIC void __brkpt() { asm volatile("brkpt;"); }

// What the C library's `assert` calls.
static HEDDLE_INTRINSIC __attribute__((noreturn)) void
__assert_fail(const char* message, const char* file, unsigned line, const char* function) {
  __assertfail(message, file, line, function, sizeof(char));
  __trap();
}

static HEDDLE_INTRINSIC void* memcpy(void* to, const void* from, size_t size) {
  return __builtin_memcpy(to, from, size);
}

static HEDDLE_INTRINSIC void* memset(void* to, int byte, size_t size) {
  return __builtin_memset(to, byte, size);
}

static HEDDLE_INTRINSIC clock_t clock() { return __nvvm_read_ptx_sreg_clock64(); }

HEDDLE_INTRINSIC void* __nv_aligned_device_malloc(size_t size, size_t alignment) {
  return __cuda_syscall_aligned_malloc(size, alignment);
}

#ifdef __cpp_aligned_new
HEDDLE_INTRINSIC void* operator new(size_t size, std::align_val_t alignment) {
  return __nv_aligned_device_malloc(size ? size : 1, size_t(alignment));
}
HEDDLE_INTRINSIC void* operator new[](size_t size, std::align_val_t alignment) {
  return operator new(size, alignment);
}
HEDDLE_INTRINSIC void operator delete(void* pointer, std::align_val_t) noexcept { free(pointer); }
HEDDLE_INTRINSIC void operator delete[](void* pointer, std::align_val_t) noexcept { free(pointer); }
HEDDLE_INTRINSIC void operator delete(void* pointer, size_t, std::align_val_t) noexcept {
  free(pointer);
}
HEDDLE_INTRINSIC void operator delete[](void* pointer, size_t, std::align_val_t) noexcept {
  free(pointer);
}
#endif

#pragma clang diagnostic pop

// A using-declaration brings only the overloads that precede it, and the library's may have.
namespace std {
using ::clock;
using ::free;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
} // namespace std
