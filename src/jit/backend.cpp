#include "jit/backend.h"

#include "base/error.h"
#include "jit/avx512_faults.h"
#include "jit/emit/emit.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/Mem2Reg.h>

#include <mutex>
#include <set>
#include <shared_mutex>

namespace heddle::jit {
namespace {

const llvm::Target& nativeBackend(const std::string& triple) {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    // It takes up to a third of the time, to do what the CPU does anyway.
    const char* const options[] = {"heddle", "--disable-post-ra"};
    llvm::cl::ParseCommandLineOptions(std::size(options), options, "", &llvm::nulls());
  });
  std::string problem;
  const llvm::Target* backend = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!backend) fail(ErrorKind::Unsupported, "the JIT cannot compile for this CPU: {}", problem);
  return *backend;
}

/// The emitter has already vectorised, and NVIDIA's compiler has already optimised, so this only
/// tidies up.
void optimise(llvm::Function& function, llvm::TargetMachine& machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);

  llvm::FunctionPassManager passes;
  passes.addPass(llvm::PromotePass());
  passes.addPass(llvm::EarlyCSEPass());
  passes.addPass(llvm::ADCEPass());
  passes.addPass(llvm::SimplifyCFGPass());
  passes.addPass(llvm::InstCombinePass());
  passes.addPass(llvm::createFunctionToLoopPassAdaptor(llvm::LICMPass(llvm::LICMOptions()), true));
  passes.addPass(llvm::EarlyCSEPass());
  passes.addPass(llvm::SimplifyCFGPass());
  passes.run(function, functions);
}

/// The pass that moves values between mask registers and the others takes minutes on a function of
/// thousands of blocks, as GCC's OpenMP runtime gives. Its only switch is the whole process's.
void emitCode(llvm::legacy::PassManager& passes, llvm::Function& function, const Target& target) {
  constexpr size_t mostBlocks = 1000;
  static auto* const mutex = new std::shared_mutex(); // Outlives global destructors.
  auto* const disabled = static_cast<llvm::cl::opt<bool>*>(
      llvm::cl::getRegisteredOptions().lookup("disable-x86-domain-reassignment"));
  if (!target.hasMaskRegisters || function.size() <= mostBlocks || disabled == nullptr) {
    const std::shared_lock lock(*mutex);
    passes.run(*function.getParent());
    return;
  }
  const std::unique_lock lock(*mutex);
  *disabled = true;
  passes.run(*function.getParent());
  *disabled = false;
}

} // namespace

Target Target::find(const std::string& name) {
  Target target{llvm::sys::getProcessTriple(),
                name.empty() ? llvm::sys::getHostCPUName().str() : name};
  const llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  std::set<std::string> sorted;
  for (const auto& feature : host)
    sorted.insert((feature.second ? "+" : "-") + feature.first().str());
  if (name.empty())
    for (const std::string& feature : sorted) target.features += feature + ",";

  const llvm::Target& backend = nativeBackend(target.triple);
  const auto describe = [&](const std::string& cpu) {
    return std::unique_ptr<llvm::MCSubtargetInfo>(
        backend.createMCSubtargetInfo(target.triple, cpu, target.features));
  };
  if (!name.empty() && !describe("")->isCPUStringValid(name))
    fail(ErrorKind::InvalidInput, "there is no CPU called '{}'; try x86-64-v3", name);
  const auto cpu = describe(target.cpu);
  std::set<std::string_view> present;
  for (const llvm::SubtargetFeatureKV& feature : cpu->getEnabledProcessorFeatures()) {
    present.insert(feature.Key);
    if (host.contains(feature.Key) && !host.lookup(feature.Key) && !name.empty())
      target.lacking = feature.Key;
  }
  target.hasMaskRegisters = present.contains("avx512bw") && present.contains("avx512vl");
  target.hasGathers = present.contains("avx2");
  // LLVM's own expansion of a gather is no quicker than the instruction, and is slow to compile.
  if (target.hasGathers) target.features += "+fast-gather,";
  // With it, LLVM 19 can swap the operands of a masked comparison of halves and keep its sense.
  if (target.hasMaskRegisters) target.features += "-avx512fp16,";
  target.convertsHalves = present.contains("f16c");
  return target;
}

std::string generate(const Plan& plan, const Target& target, Product product) {
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  const std::unique_ptr<llvm::TargetMachine> machine(
      nativeBackend(target.triple)
          .createTargetMachine(target.triple, target.cpu, target.features, options,
                               llvm::Reloc::PIC_, llvm::CodeModel::Small));

  llvm::LLVMContext context;
  context.setDiscardValueNames(product == Product::Object);
  llvm::Module module(entryName, context);
  module.setTargetTriple(target.triple);
  module.setDataLayout(machine->createDataLayout());
  llvm::Function& function = emitKernel(module, entryName, plan, target);

  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream out(bytes);
  if (llvm::verifyFunction(function, &out))
    fail(ErrorKind::Internal, "a fault in Heddle's JIT, please report it: {}", std::string(bytes));
  optimise(function, *machine);
  if (target.hasMaskRegisters) avoidAvx512Faults(function);
  if (product == Product::OptimisedIr) {
    function.print(out);
    return std::string(bytes);
  }
  llvm::legacy::PassManager passes;
  const auto kind = product == Product::Object ? llvm::CodeGenFileType::ObjectFile
                                               : llvm::CodeGenFileType::AssemblyFile;
  if (machine->addPassesToEmitFile(passes, out, nullptr, kind))
    fail(ErrorKind::Unsupported, "the JIT cannot write code for {}", target.triple);
  emitCode(passes, function, target);
  return std::string(bytes);
}

} // namespace heddle::jit
