// Draws `data`, which validation_page.cpp writes just above this script.
"use strict";

// A task is [name, group, start, end, worker].
// Each device gets a band of height 1, which its workers share. On a large platform, only those that ran a task.
function layOutLanes({ devices, tasks }) {
  const used = new Set(tasks.map((task) => task[4]));
  const lanes = new Map();
  const shown = [];
  for (const device of devices) {
    const workers = Array.from({ length: device.workers }, (_, index) => device.first + index);
    if (devices.length > 40 && !workers.some((worker) => used.has(worker))) continue;
    const height = 0.88 / device.workers;
    workers.forEach((worker, index) => lanes.set(worker, { middle: shown.length - 0.44 + (index + 0.5) * height, height }));
    shown.push(device.name);
  }
  return { lanes, shown };
}

function taskSeries(trace, lanes) {
  const asBars = trace.tasks.length <= 6000;
  const series = trace.groups.map((group, index) => {
    const common = { name: plain(shortened(group || "tasks")), x: [], y: [], showlegend: trace.groups.length <= palette.length };
    // Bars have their own hover text, but one outline of many rectangles is far quicker to draw.
    return asBars
      ? { ...common, type: "bar", orientation: "h", base: [], width: [], hovertext: [], hoverinfo: "text", marker: { color: colour(index), line: { width: trace.tasks.length < 500 ? 0.5 : 0, color: "#fff" } } }
      : { ...common, type: "scatter", mode: "none", fill: "toself", fillcolor: colour(index), hoverinfo: "name" };
  });
  for (const [name, group, start, end, worker] of trace.tasks) {
    const own = series[group];
    const { middle, height } = lanes.get(worker);
    if (asBars) {
      own.base.push(start);
      own.x.push(end - start);
      own.y.push(middle);
      own.width.push(height);
      own.hovertext.push(`${plain(name)}<br>worker ${worker}<br>${+start.toPrecision(6)} s to ${+end.toPrecision(6)} s`);
    } else {
      const [top, bottom] = [middle - height / 2, middle + height / 2];
      own.x.push(start, end, end, start, null);
      own.y.push(top, top, bottom, bottom, null);
    }
  }
  return series;
}

function showFinding() {
  const [, [what, runs, median, , worst]] = data.errors;
  document.title = "Validation · Wattspan";
  byId("finding").textContent =
    `Over ${runs} run${runs === "1" ? "" : "s"}, Wattspan ${data.version} misses the makespan by ${median} at the median and ` +
    `${worst} at worst, with ${what.endsWith("afresh") ? "each policy run afresh" : "the recorded schedules replayed"}.`;
}

function drawPoints(element, { name, unit, points }) {
  const series = [["replayed", "circle-open", 1], ["afresh", "circle", 0]].map(([way, symbol, index]) => ({
    type: "scatter", mode: "markers", name: way, marker: { symbol, size: way === "afresh" ? 6 : 10, color: colour(index) },
    x: points.map((point) => point.measured), y: points.map((point) => point[way]),
    error_x: {
      array: points.map((point) => Math.max(...point.repeats) - point.measured), color: colour(index), thickness: 1, width: 0,
      arrayminus: points.map((point) => point.measured - Math.min(...point.repeats.filter(Boolean))),
    },
    customdata: points.map((point) => plain(`${point.title}, ${point.policy}`)),
    hovertemplate: `%{customdata}<br>measured %{x:.4~s}${unit}, ${way} %{y:.4~s}${unit}<extra></extra>`,
  }));
  const figures = points.flatMap((point) => [...point.repeats, point.afresh, point.replayed]).filter(Boolean);
  const ends = [Math.min(...figures) / 1.15, Math.max(...figures) * 1.15];
  const guide = { type: "scatter", mode: "lines", hoverinfo: "skip", showlegend: false };
  const band = { ...guide, x: [...ends, ...ends.toReversed()], y: [ends[0] * 1.05, ends[1] * 1.05, ends[1] * 0.95, ends[0] * 0.95], fill: "toself", fillcolor: "#e6eaef", line: { width: 0 } };
  const exact = { ...guide, x: ends, y: ends, line: { color: "#7c8794", width: 1 } };
  const isWide = ends[1] > 10 * ends[0];
  const axis = (text) => ({
    title: { text: `${text} ${name} (${unit})` }, exponentformat: "SI",
    ...(isWide ? { type: "log", range: ends.map(Math.log10), dtick: "D2", minorloglabels: "complete" } : { range: [...ends] }),
  });
  Plotly.newPlot(element, [band, exact, ...series], {
    font, height: element.offsetHeight, margin: { l: 60, r: 20, t: 24, b: 44 }, hovermode: "closest", legend: { x: 0.02, y: 0.98 },
    xaxis: axis("Measured"), yaxis: axis("Simulated"),
  }, plotOptions);
}

function tasksOf(chart, way) {
  const numbers = chart[way];
  return Array.from({ length: numbers.length / 4 }, (_, index) => {
    const [group, worker, start, length] = numbers.slice(4 * index, 4 * index + 4);
    return [chart.groups[group] || "task", group, start * chart.tick, (start + length) * chart.tick, worker];
  });
}

function showChart(chart) {
  const ways = ["measured", "replayed", "afresh"].filter((way) => chart[way].length > 0);
  const tasks = ways.map((way) => tasksOf(chart, way));
  const { lanes, shown } = layOutLanes({ devices: chart.devices, tasks: tasks.flat() });
  const layout = {
    font, barmode: "overlay", hovermode: "closest", margin: { l: 60, r: 10, t: 30, b: 50 }, legend: { traceorder: "normal", tracegroupgap: 0 },
    xaxis: { title: { text: "Time (s)" }, anchor: `y${ways.length}`, rangemode: "tozero", exponentformat: "SI" },
  };
  const series = ways.flatMap((way, row) => {
    const suffix = row === 0 ? "" : row + 1;
    layout[`yaxis${suffix}`] = {
      ...deviceAxis(shown), title: { text: way }, domain: [1 - (row + 0.92) / ways.length, 1 - row / ways.length],
    };
    return taskSeries({ groups: chart.groups, tasks: tasks[row] }, lanes).filter((own) => own.x.length > 0)
      .map((own) => ({ ...own, yaxis: `y${suffix}`, legendgroup: own.name, showlegend: own.showlegend && row === 0 }));
  });
  byId("gantt").style.height = `${80 + ways.length * Math.min(400, Math.max(130, 70 * shown.length))}px`;
  Plotly.newPlot("gantt", series, layout, plotOptions);
  const leftOut = data.runs.length - 1 - data.charts.length;
  byId("chart-note").textContent = `From ${chart.recording}, the repeat nearest the median. ` +
    (ways.includes("measured") ? "" : "It records an order, but no times. ") + "Drag to zoom; double-click to go back." +
    (leftOut > 0 ? ` ${leftOut} more runs did not fit in this page; validate one alone to see it.` : "");
}

function showTable(id, lines, otherwise) {
  if (lines.length > 1) addTable(byId(id), lines);
  else if (otherwise) add(byId(id), "p", otherwise, "quiet");
}

showFinding();
showList("faults", data.faults);
showList("notes", data.notes);
showTable("errors", data.errors);
showTable("ranking-summary", data.ranking_summary, "No workload ran under two policies that Wattspan has.");
byId("ranking-note").hidden = data.rankings.length === 1;
showTable("rankings", data.rankings);
showTable("runs", data.runs);
showTable("kernels", data.kernels, "The recordings give no times for their tasks.");
const plotted = data.measures.filter((measure) => measure.points.length > 0);
plotted.map(() => add(byId("plots"), "div")).forEach((element, index) => {
  Object.assign(element.style, { height: "380px", maxWidth: "580px" });
  drawPoints(element, plotted[index]);
});
if (data.charts.length > 0) {
  byId("chart-choice").hidden = false;
  for (const chart of data.charts) add(byId("chart"), "option", chart.title);
  byId("chart").onchange = (event) => showChart(data.charts[event.target.selectedIndex]);
  showChart(data.charts[0]);
} else {
  byId("chart-note").textContent = "The runs are too large to chart.";
}
