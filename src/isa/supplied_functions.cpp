#include "isa/supplied_functions.h"

#include "base/demangle.h"
#include "ir/runtime_calls.h"

namespace heddle::isa {
namespace {

using ir::Expr;
using ir::Op;
using ir::RuntimeCall;
using ir::Type;

constexpr std::string_view runtimePrefix = "__cudaCDP2", perThreadSuffix = "_ptsz";

/// A signature is the result and then the parameters: v is void, i has 32 bits, p has 64, d is a
/// dim3, and s is a cudaExtent and S a cudaPitchedPtr.
struct RuntimeFunction {
  std::string_view name, signature;
  RuntimeCall call;
};

constexpr RuntimeFunction runtimeFunctions[] = {
    {"malloc", "pp", RuntimeCall::Malloc},
    {"__cuda_syscall_aligned_malloc", "ppp", RuntimeCall::AlignedMalloc},
    {"free", "vp", RuntimeCall::Free},
    {"cudaMalloc", "ipp", RuntimeCall::CudaMalloc},
    {"cudaFree", "ip", RuntimeCall::CudaFree},
    {"cudaGetParameterBuffer", "ppp", RuntimeCall::GetParameterBuffer},
    {"cudaGetParameterBufferV2", "ppddi", RuntimeCall::GetParameterBufferV2},
    {"cudaLaunchDevice", "ippddip", RuntimeCall::LaunchDevice},
    {"cudaLaunchDeviceV2", "ipp", RuntimeCall::LaunchDeviceV2},
    {"cudaMemcpyAsync", "ipppip", RuntimeCall::Memcpy},
    {"cudaMemcpy2DAsync", "ippppppip", RuntimeCall::Memcpy2D},
    {"cudaMemcpy3DAsync", "ipp", RuntimeCall::Memcpy3D},
    {"cudaMemsetAsync", "ipipp", RuntimeCall::Memset},
    {"cudaMemset2DAsync", "ippippp", RuntimeCall::Memset2D},
    {"cudaMemset3DAsync", "iSisp", RuntimeCall::Memset3D},
    {"cudaStreamCreateWithFlags", "ipi", RuntimeCall::CreateHandle},
    {"cudaEventCreateWithFlags", "ipi", RuntimeCall::CreateHandle},
    {"cudaStreamDestroy", "ip", RuntimeCall::Order},
    {"cudaEventDestroy", "ip", RuntimeCall::Order},
    {"cudaEventRecord", "ipp", RuntimeCall::Order},
    {"cudaEventRecordWithFlags", "ippi", RuntimeCall::Order},
    {"cudaStreamWaitEvent", "ippi", RuntimeCall::Order},
    {"cudaGetLastError", "i", RuntimeCall::GetLastError},
    {"cudaPeekAtLastError", "i", RuntimeCall::PeekAtLastError},
    {"cudaGetErrorName", "pi", RuntimeCall::GetErrorName},
    {"cudaGetErrorString", "pi", RuntimeCall::GetErrorString},
    {"cudaGetDevice", "ip", RuntimeCall::GetDevice},
    {"cudaGetDeviceCount", "ip", RuntimeCall::GetDeviceCount},
    {"cudaDeviceGetAttribute", "ipii", RuntimeCall::GetDeviceAttribute},
    {"cudaDeviceGetLimit", "ipi", RuntimeCall::GetLimit},
    {"cudaDeviceGetCacheConfig", "ip", RuntimeCall::GetCacheConfig},
    {"cudaDeviceGetSharedMemConfig", "ip", RuntimeCall::GetSharedMemConfig},
    {"cudaRuntimeGetVersion", "ip", RuntimeCall::GetVersion},
    {"cudaFuncGetAttributes", "ipp", RuntimeCall::GetFunctionAttributes},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessor", "ippip", RuntimeCall::GetOccupancy},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", "ippip", RuntimeCall::GetOccupancy},
};

/// The name that the user wrote.
std::string publicName(std::string_view name) {
  if (!name.starts_with(runtimePrefix)) return std::string(name);
  if (name.ends_with(perThreadSuffix)) name.remove_suffix(perThreadSuffix.size());
  return "cuda" + std::string(name.substr(runtimePrefix.size()));
}

size_t wordsOfStructure(char letter) {
  switch (letter) {
  case 'd': return 3;
  case 's': return 6;
  case 'S': return 8;
  default: return 0;
  }
}

std::vector<Expr> operandsOf(std::string_view name, const CallValues& arguments,
                             std::string_view parameters) {
  std::vector<Expr> operands;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const size_t words = i < arguments.size() ? arguments[i].size() : 0;
    const size_t structureWords = wordsOfStructure(parameters[i]);
    if (structureWords ? words != structureWords : words != 1 && words != 2)
      invalid("{} is declared with the wrong parameters", name);
    const std::vector<Expr>& argument = arguments[i];
    if (parameters[i] == 'd')
      operands.insert(operands.end(), argument.begin(), argument.end());
    else if (structureWords)
      for (size_t word = 0; word < words; word += 2)
        operands.push_back(pack(argument[word], argument[word + 1]));
    else
      operands.push_back(resize(words == 2 ? pack(argument[0], argument[1]) : argument[0],
                                parameters[i] == 'p' ? Type::I64 : Type::I32));
  }
  return operands;
}

} // namespace

bool isSupplied(const ptx::Function& function) {
  return !function.isDefined() || function.name.starts_with(runtimePrefix) ||
         function.name == "cudaGraphSetConditional";
}

CallValues callSupplied(Activation& caller, std::string_view symbol, const CallValues& arguments) {
  ir::Builder& builder = caller.state().builder;
  const std::string name = publicName(symbol);
  const auto call = [&](ir::Service service, Type type, std::string_view parameters,
                        RuntimeCall which = {}) {
    return builder.appendWithParts(
        {.op = Op::Call, .type = type, .imm = uint64_t(service), .options = ir::packOptions(which)},
        operandsOf(name, arguments, parameters));
  };
  if (name == "vprintf") return {call(ir::Service::Printf, Type::I32, "pp")};
  if (name == "__assertfail") {
    call(ir::Service::AssertFail, Type::Void, "ppip");
    builder.trap(ir::TrapKind::Assert);
    caller.beginBlock();
    return {};
  }
  if (name == "cudaGraphSetConditional") {
    // The driver's handle is the address of the condition.
    builder.appendWithParts({.op = Op::Store, .space = ir::Space::Global},
                            operandsOf(name, arguments, "pi"));
    return {};
  }
  for (const RuntimeFunction& function : runtimeFunctions) {
    if (function.name != name) continue;
    const Expr result =
        call(ir::Service::Runtime, Type::I64, function.signature.substr(1), function.call)[0];
    if (function.signature[0] == 'v') return {};
    if (function.signature[0] == 'i') return {{resize(result, Type::I32)}};
    return {{resize(result, Type::I32), high(result)}};
  }
  if (name.starts_with("cuda") || name.starts_with("__cuda"))
    unsupported("calling `{}` from a kernel", name);
  invalid("no module defines {}; link the file that does, with -rdc=true", demangle(name));
}

} // namespace heddle::isa
