"use strict";
const root = document.documentElement;
const stage = document.querySelector("main");
const cards = [...document.querySelectorAll(".card")];
const config = JSON.parse(document.getElementById("config").textContent);
let at = 0;

function draw(card) {
  const box = card.querySelector("figure");
  if (!box) return;
  const chart = box.querySelector(".chart");
  const { data, layout } = JSON.parse(box.querySelector("script").textContent);
  const { color, backgroundColor } = getComputedStyle(document.body);
  // A tall chart is drawn smaller rather than squeezed, so that it keeps all its labels.
  const scale = Math.min(1, Math.max(0.55, (1.25 * box.clientHeight) / (layout.height ?? 1)));
  const size = { width: box.clientWidth / scale, height: box.clientHeight / scale };
  Object.assign(chart.style, { width: `${size.width}px`, height: `${size.height}px`, transform: `scale(${scale})` });
  Plotly.newPlot(
    chart,
    data.map((trace) => (trace.type === "scattergl" ? { ...trace, type: "scatter" } : trace)), // WebGL does not print
    { ...layout, ...size, font: { ...layout.font, color }, paper_bgcolor: backgroundColor, dragmode: false },
    config,
  );
}

function show(index = at) {
  if (root.classList.contains("paper")) return;
  at = Math.min(Math.max(index, 0), cards.length - 1);
  const zoom = Math.max(Math.min(1, innerWidth / 700), Math.min(innerWidth / 1200, innerHeight / 675));
  const [width, height] = [innerWidth, innerHeight].map((length) => `${length / zoom}px`);
  Object.assign(stage.style, { width, height, transform: `scale(${zoom})` });
  cards.forEach((card, i) => card.classList.toggle("current", i === at));
  draw(cards[at]);
}

const next = () => show(at + 1);
const previous = () => show(at - 1);
const keys = {
  ArrowRight: next, ArrowDown: next, PageDown: next, " ": next,
  ArrowLeft: previous, ArrowUp: previous, PageUp: previous,
  Home: () => show(0),
  End: () => show(cards.length),
  f: () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen()),
  d: () => {
    root.dataset.shade = root.dataset.shade === "dark" ? "light" : "dark";
    show();
  },
  // Inside the app, the page around this one holds the way back.
  Escape: () => frameElement?.ownerDocument.querySelector(".st-key-leave a")?.click(),
};
addEventListener("keydown", (event) => {
  const act = keys[event.key] ?? keys[event.key.toLowerCase()];
  if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act();
});

let touched;
addEventListener("touchstart", (event) => (touched = event.touches.length === 1 && event.touches[0]), true);
addEventListener("touchend", (event) => {
  const { clientX, clientY } = event.changedTouches[0];
  const across = clientX - touched.clientX;
  if (Math.abs(across) > Math.max(60, Math.abs(clientY - touched.clientY))) show(at - Math.sign(across));
}, true);
addEventListener("click", (event) => {
  if (event.target.closest("a, figure")) return;
  if (event.clientX > 0.9 * innerWidth) next();
  else if (event.clientX < 0.1 * innerWidth) previous();
});

let resting;
addEventListener("mousemove", () => {
  root.classList.add("pointing");
  clearTimeout(resting);
  resting = setTimeout(() => root.classList.remove("pointing"), 2000);
});

addEventListener("beforeprint", () => {
  root.classList.add("paper");
  cards.forEach(draw);
});
addEventListener("afterprint", () => {
  root.classList.remove("paper");
  show();
});
addEventListener("resize", () => show());

root.dataset.shade ??= matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
show();
focus();
