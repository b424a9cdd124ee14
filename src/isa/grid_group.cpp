#include "isa/grid_group.h"

#include <string_view>

namespace heddle::isa {
namespace {

// A handle is the address of the launch's workspace, and zero unless the launch is cooperative.
// Each block takes a ticket, and waits until all the tickets of that round are taken. The count
// lies clear of the words that the barrier of CUDA C++ uses, so a kernel may have both.
std::string synchronise(std::string_view name) {
  return ".func (.param .b32 status) " + std::string(name) +
         R"((.param .b64 group, .param .b32 flags) {
  .reg .pred p;
  .reg .b32 thread, x, y, z;
  .reg .b64 handle, blocks, depth, ticket, round, end, taken;
  ld.param.b64 handle, [group];
  setp.eq.u64 p, handle, 0;
  @p trap;
  barrier.sync 0;
  mov.u32 x, %tid.x;
  mov.u32 y, %tid.y;
  mov.u32 z, %tid.z;
  or.b32 thread, x, y;
  or.b32 thread, thread, z;
  setp.ne.u32 p, thread, 0;
  @p bra done;
  mov.u32 x, %nctaid.x;
  mov.u32 y, %nctaid.y;
  mov.u32 z, %nctaid.z;
  mul.wide.u32 blocks, x, y;
  cvt.u64.u32 depth, z;
  mul.lo.u64 blocks, blocks, depth;
  atom.release.gpu.global.add.u64 ticket, [handle+32], 1;
  div.u64 round, ticket, blocks;
  mad.lo.u64 end, round, blocks, blocks;
wait:
  ld.acquire.gpu.global.u64 taken, [handle+32];
  setp.lt.u64 p, taken, end;
  @p bra wait;
done:
  barrier.sync 0;
  st.param.b32 [status], 0;
  ret;
}
)";
}

constexpr const char* start = R"(.version 7.0
.target sm_70
.address_size 64
.func (.param .b64 group) cudaCGGetIntrinsicHandle(.param .b32 wanted) {
  .reg .pred isGrid;
  .reg .b32 scope, low, high;
  .reg .b64 handle;
  ld.param.b32 scope, [wanted];
  mov.u32 high, %envreg1;
  mov.u32 low, %envreg2;
  mov.b64 handle, {low, high};
  setp.eq.u32 isGrid, scope, 1;
  selp.b64 handle, handle, 0, isGrid;
  st.param.b64 [group], handle;
  ret;
}
)";

} // namespace

const ptx::Module& gridGroupModule() {
  // Kernels are launched while the process exits.
  static const auto& module = *new ptx::Module(start + synchronise("cudaCGSynchronize") +
                                                   synchronise("cudaCGSynchronizeGrid"),
                                               "the grid's barrier");
  return module;
}

} // namespace heddle::isa
