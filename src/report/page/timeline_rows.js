// Sorts a device's launches, transfers and ranges into the timeline's rows.

const mostStreams = 12, mostThreads = 4, mostRowsInTrack = 8;

/** Events that overlap go below one another. The last row takes what fits in none. */
function rowsOf(label, events) {
  const rows = [];
  for (const event of events) {
    // Times are rounded, so events that follow one another may seem to overlap.
    const isFree = row => (rows[row]?.endUs ?? 0) <= event.startUs + 0.002;
    let row = Math.min(event.depth ?? 0, mostRowsInTrack - 1);
    while (row < mostRowsInTrack - 1 && !isFree(row)) ++row;
    rows[row] ??= {events: []};
    rows[row].events.push(event);
    rows[row].endUs = event.startUs + event.us;
  }
  return rows.filter(Boolean).map(({events}, row) => ({events, label: row === 0 ? label : null}));
}

/** A track for each stream or thread. If there are too many, the last track has all the rest. */
function tracksOf(events, field, most, labelOf) {
  const groups =
      groupBy(events, event => `${event.process} ${event[field]}`)
          .sort(([left], [right]) => left.process - right.process || left[field] - right[field]);
  const rest = groups.splice(groups.length > most ? most - 1 : most);
  return [
    ...groups.flatMap(group => rowsOf(labelOf(group[0]), group)),
    ...rowsOf(`${count(rest.length)} more`, rest.flat().sort(byStart))
  ];
}

const byStart = (left, right) => left.startUs - right.startUs;

/** Labels have the number of a process, thread or GPU only if there is more than one. */
function timelineOf({launches, transfers, ranges, streamNames, threadNames, ranks, hasTimeline}) {
  const events = hasTimeline ? [...ranges, ...transfers, ...launches].sort(byStart) : [];
  const marked = events.filter(event => event.type === "range");
  const work = events.filter(event => event.type !== "range");
  const numbering = (list, field, word) => {
    const varies = list.some(event => event[field] !== list[0][field]);
    return event => varies ? `${word}${event[field]} ` : "";
  };
  const plain = numbering(events, "process", "P"), gpu = numbering(work, "gpu", "GPU ");
  const process = event =>
      ranks?.[event.process] === undefined ? plain(event) : `rank ${ranks[event.process]} `;
  const thread = numbering(marked, "thread", "thread ");
  const nameIn = (names, event, field) => names[`${event.process} ${event[field]}`];
  const threadLabel = event => process(event) + (nameIn(threadNames, event, "thread") ??
                                                 thread(event) + (ranks ? "host" : "NVTX"));
  const streamLabel = event => gpu(event) + process(event) +
                               (nameIn(streamNames, event, "stream") ?? `stream ${event.stream}`);

  const rows = tracksOf(marked, "thread", ranks ? mostStreams : mostThreads, threadLabel);
  for (const onGpu of groupBy(work, event => event.gpu).sort(([a], [b]) => a.gpu - b.gpu)) {
    const queued = onGpu.filter(event => !event.migration);
    rows.push(...tracksOf(queued, "stream", mostStreams, streamLabel));
    rows.push(...rowsOf(`${gpu(onGpu[0])}migrations`, onGpu.filter(event => event.migration)));
  }
  return {rows, events, us: maxOf(events, event => event.startUs + event.us) || 1};
}

function titleOf(event) {
  if (event.type === "launch") return event.kernel.name;
  if (event.type === "range") return event.name;
  return `${event.kind}, ${bytes(event.bytes)}`;
}

function detailsOf(event) {
  const details = [`${time(event.us)}, from ${time(event.startUs)}`];
  if (event.type === "range" && event.name.startsWith("MPI: MPI"))
    return ["call of MPI", ...details].join(" · ");
  if (event.type === "range")
    return [event.us ? "NVTX range" : "NVTX mark", ...details].join(" · ");
  if (event.type === "launch") {
    const {grid, block} = event.profile;
    details.push(`launch ${count(event.ordinal + 1)} of ${count(event.kernel.launches.length)}`,
                 `grid ${extent(grid)}`, `block ${extent(block)}`);
  } else {
    if (event.us > 0) details.push(rate(event.bytes / event.us / 1000, "B"));
    if (event.pageable) details.push("pageable");
    if (placeOf(event.place).isKnown) details.push(placeOf(event.place).label);
  }
  return details.join(" · ");
}
