// Arrays that PTX indexes with a register, and shared and local addresses of more than 32 bits.
#include "check.h"

#define INDEX(text)                                                                                \
  asm volatile(text : "=r"(*out++) : "r"(two), "l"(u64(two)), "r"(-two) : "memory")

__global__ void lookUp(u32* out, int two) {
  asm volatile(".global .u32 table[8] = {10, 11, 12, 13, 14, 15, 16, 17};"
               ".global .v2 .u32 pairs[4] = {{20, 21}, {22, 23}, {24, 25}, {26, 27}};"
               ".shared .u32 cells[8];");
  INDEX("ld.global.u32 %0, table[%1];");
  INDEX("ld.global.u32 %0, table[%2+1];");
  INDEX("ld.u32 %0, table[%1];");
  INDEX("ld.global.u32 %0, pairs[%1];");
  INDEX("ld.global.u8 %0, table[%1];");
  INDEX("{ .reg .s32 n; mov.s32 n, %3; ld.global.u32 %0, table[n+3]; }");
  INDEX("{ .reg .b64 p; mov.u64 p, table[%1]; ld.global.u32 %0, [p]; }");
  INDEX("{ .reg .b64 p; cvta.global.u64 p, table[%1]; ld.u32 %0, [p]; }");
  INDEX("st.shared.u32 cells[%1], 77; ld.shared.u32 %0, [cells+8];");
}

// The GPU takes the low 32 bits.
__global__ void wrap(u32* out, u64 beyond) {
  __shared__ u32 shared[4];
  volatile u32 local[4];
  shared[0] = 7;
  local[beyond % 4] = 9;
  const u64 inShared = __cvta_generic_to_shared(shared),
            inLocal = __cvta_generic_to_local(const_cast<u32*>(local));
  asm volatile("ld.shared.u32 %0, [%1];" : "=r"(out[0]) : "l"(inShared + beyond) : "memory");
  asm volatile("ld.local.u32 %0, [%1];" : "=r"(out[1]) : "l"(inLocal + beyond) : "memory");
}

int main() {
  const DeviceArray<u32> indexed(9), wrapped(2);
  lookUp<<<1, 1>>>(indexed, 2);
  printIntegers("indexed", indexed);
  wrap<<<1, 1>>>(wrapped, u64{1} << 32);
  printIntegers("wrapped", wrapped);
}
