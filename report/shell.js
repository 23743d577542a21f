// What every page's script uses.
"use strict";

// From Okabe and Ito's colours and Paul Tol's, which colour-blind readers can tell apart.
const palette = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933", "#882255", "#555555"];
const colour = (index) => palette[index % palette.length];
const font = { family: "system-ui, sans-serif", size: 12, color: "#1c2430" };
const plotOptions = { responsive: true, displaylogo: false, modeBarButtonsToRemove: ["select2d", "lasso2d"], toImageButtonOptions: { format: "svg" } };
const byId = (id) => document.getElementById(id);

// Plotly reads tags in its labels.
const plain = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
const shortened = (text, most = 28) => (text.length > most ? text.slice(0, most / 2 - 1) + "…" + text.slice(-most / 2) : text);

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function showList(id, lines) {
  byId(id).hidden = lines.length === 0;
  for (const line of lines) add(byId(id).querySelector("ul"), "li", line);
}

async function loadPacked(base64) {
  const stream = new Blob([bytesOf(base64)]).stream().pipeThrough(new DecompressionStream("gzip"));
  add(document.head, "script", await new Response(stream).text());
}

function bytesOf(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; ++at) bytes[at] = letters.charCodeAt(at);
  return bytes;
}

// The objects in a FloatRows. An unknown figure is NaN.
function rowsOf({ columns, cells }) {
  const figures = new Float32Array(bytesOf(cells).buffer);
  return Array.from({ length: figures.length / columns.length }, (_, index) => {
    const row = {};
    columns.forEach((column, at) => {
      if (column[0] === "+") row[columns[at - 1]] += figures[index * columns.length + at];
      else row[column] = figures[index * columns.length + at];
    });
    return row;
  });
}

// The first line is the header. `saved` gives the lines for a file, where those differ.
function addTable(parent, lines, { name = "table", saved = () => lines } = {}) {
  const table = add(add(parent, "div", "", "wide"), "table");
  const tools = add(parent, "div", "", "tools");
  add(tools, "button", "CSV").onclick = () => save(`${name}.csv`, asCsv(saved("csv")));
  add(tools, "button", "LaTeX").onclick = () => save(`${name}.tex`, asLatex(saved("latex")));
  lines.forEach((cells, line) => {
    const tr = add(table, "tr");
    for (const cell of cells) add(tr, line === 0 ? "th" : "td", cell);
  });
  return table;
}

// A page can have hundreds of charts, so each is drawn as it comes near the screen.
function whenNear(element, draw) {
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    draw();
  }, { rootMargin: "3000px" });
  observer.observe(element);
}

function deviceAxis(shown) {
  const labelled = shown.map((_, index) => index).filter((index) => index % Math.ceil(shown.length / 45) === 0);
  return {
    range: [shown.length - 0.5, -0.5], tickvals: labelled, ticktext: labelled.map((index) => plain(shortened(shown[index])) + " "),
    automargin: true, zeroline: false, showgrid: false,
  };
}
