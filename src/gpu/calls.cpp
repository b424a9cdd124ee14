#include "gpu/calls.h"

#include "gpu/contexts.h"
#include "gpu/modules/waiters.h"
#include "gpu/timing.h"

namespace heddle::gpu {

Tool* listener() { return Interception::isNested() ? nullptr : Tool::active(); }

bool isHeard() { return !Interception::isNested() && (Timeline::active() || Tool::active()); }

std::optional<Queue> heardQueue(CUstream stream) {
  const std::optional<Queue> queue = queueOf(stream);
  if (!queue) return queue;
  watch(queue->context);
  if (catchesUp(*queue))
    submit(*queue, Foreign{Foreign::Kind::WaitForWord}, [] { return CUDA_SUCCESS; });
  return queue;
}

void forget(CUevent event) {
  tell([&](Tool& tool) { tool.destroyed(event); });
}

CUresult entrust(const Issue& issue, const std::function<CUresult(Tool&, const Issue&)>& event) {
  std::optional<CUresult> result;
  tell([&](Tool& tool) { result = event(tool, [&] { return result.emplace(issue()); }); });
  return result ? *result : issue();
}

CUresult submit(const Launch& launch, const Issue& issue) {
  const InContext inside(launch.queue.context);
  Timing timing(launch.queue, launch.function);
  const CUresult result =
      entrust(issue, [&](Tool& tool, const Issue& own) { return tool.launch(launch, own); });
  for (const auto& [id, padding, value] : launch.attributes) {
    if (id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT) forget(value.programmaticEvent.event);
    if (id == CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT)
      forget(value.launchCompletionEvent.event);
  }
  return timing.finish(result, [&] { return Work{itemOf(launch.function)}; });
}

CUresult submit(const Queue& queue, const Transfer& transfer, const Issue& issue) {
  const InContext inside(queue.context);
  Timing timing(queue);
  const CUresult result = entrust(
      issue, [&](Tool& tool, const Issue& own) { return tool.transfer(queue, transfer, own); });
  return timing.finish(result, [&] { return Work{itemOf(transfer)}; });
}

CUresult submit(const Queue& queue, const Foreign& work, const Issue& issue, Work counted) {
  const InContext inside(queue.context);
  const auto run = [&] {
    return entrust(issue,
                   [&](Tool& tool, const Issue& own) { return tool.foreign(queue, work, own); });
  };
  if (work.kind == Foreign::Kind::HostFunction || work.kind == Foreign::Kind::WaitForWord) {
    const CUresult result = run();
    if (result == CUDA_SUCCESS) launchedWaiter(queue);
    return result;
  }
  if (counted.empty()) return run();
  Timing timing(queue);
  return timing.finish(run(), [&] { return std::move(counted); });
}

} // namespace heddle::gpu
