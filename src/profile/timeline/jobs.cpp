#include "profile/timeline/jobs.h"

#include "base/topological_order.h"

#include <algorithm>
#include <functional>
#include <unordered_map>

namespace heddle::profile::timeline {
namespace {

/// The steps of all processes end to end, and then a join of the posts of each key.
Edges edgesOf(const Job& job) {
  std::unordered_map<uint64_t, uint32_t> joins;
  std::vector<std::vector<uint32_t>> posts;
  uint32_t steps = 0;
  for (const Trace& trace : job) {
    for (const Step& step : trace.steps) {
      if (step.kind == Kind::Post) {
        const auto [join, isNew] = joins.try_emplace(trace.annotations[step.detail].range,
                                                     static_cast<uint32_t>(posts.size()));
        (isNew ? posts.emplace_back() : posts[join->second]).push_back(steps);
      }
      ++steps;
    }
  }

  Edges edges;
  std::vector<uint32_t> after;
  for (const Trace& trace : job) {
    const uint32_t first = edges.size();
    for (uint32_t index = 0; index < trace.steps.size(); ++index, after.clear()) {
      for (const uint32_t earlier : trace.after[index]) after.push_back(first + earlier);
      if (const Step& step = trace.steps[index]; step.kind == Kind::Await)
        if (const auto join = joins.find(trace.annotations[step.detail].range); join != joins.end())
          after.push_back(steps + join->second);
      edges.add(after);
    }
  }
  for (const std::vector<uint32_t>& each : posts) edges.add(each);
  return edges;
}

bool hasCycle(const Edges& edges) {
  const auto earlier = [&](uint32_t step) { return edges[step]; };
  return topologicalOrder(edges.size(), earlier, std::identity()).size() < edges.size();
}

} // namespace

std::vector<Job> groupIntoJobs(std::vector<Trace> traces) {
  std::vector<Job> jobs;
  // A rank's script may run several programs. Each goes with those that are as far on in theirs.
  std::map<std::pair<uint64_t, uint32_t>, uint32_t> programs; // By job and rank.
  std::map<std::pair<uint64_t, uint32_t>, size_t> places;     // By job and program.
  for (Trace& trace : traces) {
    size_t place = jobs.size();
    if (const record::Process& process = trace.process; process.rank)
      place = places.try_emplace({process.job, programs[{process.job, *process.rank}]++}, place)
                  .first->second;
    (place == jobs.size() ? jobs.emplace_back() : jobs[place]).push_back(std::move(trace));
  }
  for (Job& job : jobs)
    std::ranges::sort(job, {}, [](const Trace& trace) { return trace.process.rank; });
  return jobs;
}

std::vector<Schedule> simulateTogether(const Job& job, std::span<const std::vector<Task>> tasks) {
  const Edges edges = edgesOf(job);
  if (hasCycle(edges)) return {};
  std::vector<Task> all;
  for (int32_t engines = 0; const std::vector<Task>& own : tasks) {
    const int32_t first = engines;
    for (Task task : own) {
      if (task.engine != Task::noEngine) engines = std::max(engines, (task.engine += first) + 1);
      all.push_back(task);
    }
  }
  all.resize(edges.size());

  const Schedule whole = simulate(all, edges);
  std::vector<Schedule> schedules;
  for (ptrdiff_t first = 0; const std::vector<Task>& own : tasks) {
    const ptrdiff_t end = first + std::ssize(own);
    Schedule& schedule = schedules.emplace_back();
    schedule.starts.assign(whole.starts.begin() + first, whole.starts.begin() + end);
    schedule.ends.assign(whole.ends.begin() + first, whole.ends.begin() + end);
    for (const double us : schedule.ends) schedule.us = std::max(schedule.us, us);
    first = end;
  }
  return schedules;
}

double waitingUs(const Trace& trace, const Schedule& schedule) {
  double us = 0;
  for (uint32_t index = 0; index < trace.steps.size(); ++index) {
    if (trace.steps[index].kind != Kind::Await || trace.after[index].empty()) continue;
    double ready = 0;
    for (const uint32_t earlier : trace.after[index])
      ready = std::max(ready, schedule.ends[earlier]);
    us += schedule.ends[index] - ready;
  }
  return us;
}

} // namespace heddle::profile::timeline
