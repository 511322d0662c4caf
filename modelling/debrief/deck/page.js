"use strict";
const root = document.documentElement;
const stage = document.querySelector("main");
const cards = [...document.querySelectorAll(".card")];
const config = JSON.parse(document.getElementById("config").textContent);
const presenting = () => root.classList.contains("deck");
let at = 0; // the card
let steps = [];
let step = 0;

function draw(card) {
  const box = card.querySelector("figure");
  if (!box || !window.Plotly) return; // its picture shows until Plotly has come
  box.classList.add("live");
  const chart = box.querySelector(".chart");
  const { data, layout } = JSON.parse(box.querySelector("script").textContent);
  const { color, backgroundColor } = getComputedStyle(document.body);
  // A tall chart is drawn smaller rather than squeezed, so that it keeps all its labels.
  const scale = Math.min(1, Math.max(0.55, (1.12 * box.clientHeight) / (layout.height ?? 1)));
  const size = { width: box.clientWidth / scale, height: box.clientHeight / scale };
  Object.assign(chart.style, { width: `${size.width}px`, height: `${size.height}px`, transform: `scale(${scale})` });
  const look = { font: { ...layout.font, color }, paper_bgcolor: backgroundColor, dragmode: false };
  Plotly.newPlot(chart, data, { ...layout, ...size, ...look }, config);
}

// Rows or columns in the fewest runs that each fit in `room`, given their sizes, and as even as that allows.
function runs(sizes, room) {
  const within = (limit) => {
    const found = [[]];
    let used = 0;
    sizes.forEach((size, index) => {
      if (used && used + size > limit) {
        found.push([]);
        used = 0;
      }
      found.at(-1).push(index);
      used += size;
    });
    return found;
  };
  const fewest = within(room).length;
  let limit = room;
  while (limit > 10 && within(limit - 10).length === fewest) limit -= 10;
  return within(limit);
}

// A table that nearly fits is set in smaller type. A larger one is shown in parts, each of whole rows and columns,
// under its headings and beside its names.
function tableParts(box) {
  const [heading, ...rows] = box.querySelector("table").rows;
  const setType = (size) => box.style.setProperty("--type", size);
  const fitsAcross = (size) => {
    setType(size);
    return box.scrollWidth <= box.clientWidth;
  };
  box.querySelectorAll(".aside").forEach((part) => part.classList.remove("aside"));
  const small = ["16px", "15px", "14px", "13px"];
  const fits = (size) => fitsAcross(size) && box.scrollHeight <= box.clientHeight;
  if (rows.length <= 40 && ["", "18px", ...small].some(fits)) return [() => {}];

  const fixed = heading.querySelector(".label").cellIndex + 1;
  let across = [[...heading.cells].slice(fixed).map((_, index) => index)];
  if (!small.some(fitsAcross)) {
    setType(small[0]);
    const widths = [...heading.cells].map((cell) => cell.offsetWidth);
    across = runs(widths.slice(fixed), widths.slice(0, fixed).reduce((room, width) => room - width, box.clientWidth));
  }
  const down = runs(rows.map((row) => row.offsetHeight + 0.5), box.clientHeight - heading.offsetHeight);
  const only = (shownRows, shownColumns) => () => {
    rows.forEach((row, index) => row.classList.toggle("aside", !shownRows.includes(index)));
    for (const row of [heading, ...shownRows.map((index) => rows[index])]) {
      const cells = [...row.cells].slice(fixed);
      cells.forEach((cell, index) => cell.classList.toggle("aside", !shownColumns.includes(index)));
    }
  };
  return down.flatMap((shownRows) => across.map((shownColumns) => only(shownRows, shownColumns)));
}

// What a clicker steps through on one card: the parts of its table, and then any text that does not fit.
function screenfuls(card) {
  const box = card.querySelector(".table");
  const found = box ? tableParts(box) : [() => {}];
  const text = card.querySelector(".about .shown") ?? card;
  const [hidden, stride] = [text.scrollHeight - text.clientHeight, 0.8 * text.clientHeight];
  for (let top = stride; top - stride + 2 < hidden; top += stride) found.push(() => text.scrollTo(0, top));
  return found;
}

function show(index = at, screenful = 0) {
  root.classList.toggle("deck", innerWidth >= 700 && innerHeight >= 480);
  if (!presenting()) return;
  at = Math.min(Math.max(index, 0), cards.length - 1);
  const zoom = Math.max(1, Math.min(innerWidth / 1200, innerHeight / 675));
  const sizes = { "--width": `${innerWidth / zoom}px`, "--height": `${innerHeight / zoom}px`, "--zoom": zoom };
  for (const [name, value] of Object.entries(sizes)) stage.style.setProperty(name, value);
  cards.forEach((card, i) => card.classList.toggle("current", i === at));
  steps = screenfuls(cards[at]);
  turnTo(screenful < 0 ? steps.length - 1 : Math.min(screenful, steps.length - 1));
  draw(cards[at]);
}

function turnTo(screenful) {
  step = screenful;
  (cards[at].querySelector(".about .shown") ?? cards[at]).scrollTo(0, 0);
  steps[step]();
  cards[at].querySelector(".part").textContent = steps.length > 1 ? `Part ${step + 1} of ${steps.length}` : "";
}

// With Shift, a key passes over the rest of a long card.
function next(event) {
  if (step + 1 < steps.length && !event.shiftKey) turnTo(step + 1);
  else if (at + 1 < cards.length) show(at + 1);
}

function previous(event) {
  if (step > 0 && !event.shiftKey) turnTo(step - 1);
  else if (at > 0) show(at - 1, event.shiftKey ? 0 : -1);
}

const keys = {
  ArrowRight: next, ArrowDown: next, PageDown: next, " ": next,
  ArrowLeft: previous, ArrowUp: previous, PageUp: previous,
  Home: () => show(0),
  End: () => show(cards.length),
  f: () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen()),
  d: () => {
    root.dataset.shade = root.dataset.shade === "dark" ? "light" : "dark";
    show(at, step);
  },
  // Inside the app, the page around this one holds the way back.
  Escape: () => frameElement?.ownerDocument.querySelector(".st-key-leave a")?.click(),
};
addEventListener("keydown", (event) => {
  const act = keys[event.key] ?? keys[event.key.toLowerCase()];
  if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!presenting() && event.key !== "Escape") return;
  event.preventDefault();
  act(event);
});

let touched;
addEventListener("touchstart", (event) => (touched = event.touches.length === 1 && event.touches[0]), true);
addEventListener("touchend", (event) => {
  const { clientX, clientY } = event.changedTouches[0];
  const across = clientX - touched.clientX;
  const swiped = Math.abs(across) > Math.max(60, Math.abs(clientY - touched.clientY));
  if (swiped && presenting()) (across < 0 ? next : previous)(event);
}, true);
addEventListener("click", (event) => {
  if (!presenting() || event.target.closest("a, figure")) return;
  if (event.clientX > 0.9 * innerWidth) next(event);
  else if (event.clientX < 0.1 * innerWidth) previous(event);
});

let resting;
addEventListener("mousemove", () => {
  root.classList.add("pointing");
  clearTimeout(resting);
  resting = setTimeout(() => root.classList.remove("pointing"), 2000);
});

addEventListener("resize", () => show(at, step));
document.getElementById("plotly")?.addEventListener("load", () => presenting() && draw(cards[at]));

root.dataset.shade ??= matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
show();
focus();
