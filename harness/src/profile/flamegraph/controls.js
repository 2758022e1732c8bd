"use strict";
const svg = document.documentElement;
const [search, unzoom, matched] = ["search", "unzoom", "matched"].map((id) => document.getElementById(id));
const header = document.querySelector("header");
// By the label that inferno drew: the full name, the shortest one, and a note.
const functions = new Map(Object.entries(JSON.parse(document.getElementById("functions").textContent)));
const tooltip = document.createElementNS(svg.namespaceURI, "foreignObject");
const details = tooltip.appendChild(document.createElementNS(header.namespaceURI, "p"));
let area, frames, root, zoomed, chosen;

const setAll = (element, values) => Object.entries(values).forEach((pair) => element.setAttribute(...pair));

function readFrame(group) {
  const [title, rect, text] = group.children;
  const [start, weight, y] = ["fg:x", "fg:w", "y"].map((name) => +rect.getAttribute(name));
  const [, label, figures] = title.textContent.match(/^(.*)( \([^(]*\))$/);
  const [name, shortest, note] = functions.get(label) ?? [label, label];
  title.textContent = name + figures + (note ? `. ${note}` : "");
  text.setAttribute("dx", 3);
  return { group, rect, text, name, labels: [name, label, shortest], title: title.textContent, start, weight, y };
}

const holds = (outer, inner) =>
  outer.y <= inner.y && outer.start <= inner.start && inner.start < outer.start + outer.weight;
const isShown = (frame) => holds(zoomed, frame) || holds(frame, zoomed);

function fit(labels, letters) {
  const cut = letters < 3 ? "" : labels.at(-1).slice(0, letters - 1) + "…";
  return labels.find((label) => label.length <= letters) ?? cut;
}

function draw() {
  const pixels = window.innerWidth - 20;
  area.setAttribute("width", Math.max(pixels, 0));
  root.text.textContent = "0123456789";
  const letter = root.text.getComputedTextLength() / 10 || 7.2;
  for (const frame of frames) {
    const isParent = frame.y < zoomed.y;
    const x = isParent ? 0 : (frame.start - zoomed.start) / zoomed.weight;
    const width = isParent ? 1 : frame.weight / zoomed.weight;
    frame.group.classList.toggle("hide", !isShown(frame));
    frame.group.classList.toggle("parent", isParent);
    frame.rect.setAttribute("width", `${100 * width}%`);
    for (const part of [frame.rect, frame.text]) part.setAttribute("x", `${100 * x}%`);
    frame.text.textContent = fit(frame.labels, Math.floor((width * pixels - 5) / letter));
  }
  unzoom.disabled = zoomed === root;
  mark();
}

// The header wraps in a narrow window, and the frames make way.
function placeFrames() {
  const top = header.offsetHeight - root.y;
  header.parentNode.setAttribute("height", header.offsetHeight);
  area.setAttribute("y", top);
  svg.setAttribute("height", top + Math.max(...frames.map((frame) => frame.y)) + 28);
}

// The text stands just above its frame, and so is in view however tall the graph is.
function describe(frame) {
  details.textContent = frame?.title ?? "";
  if (!frame) return;
  setAll(tooltip, { y: area.y.baseVal.value + frame.y - 2, width: "100%", height: 1 });
  const left = 10 + frame.rect.x.baseVal.value;
  details.style.left = `${Math.max(4, Math.min(left, window.innerWidth - details.offsetWidth - 4))}px`;
}

// A name is searched for as it was pasted. Only text between slashes is a pattern.
function matcher(term) {
  const pattern = term.match(/^\/(.+)\/$/);
  if (!pattern) return (name) => name.toLowerCase().includes(term.toLowerCase());
  try {
    const expression = new RegExp(pattern[1], "i");
    return (name) => expression.test(name);
  } catch {
    return null;
  }
}

function mark() {
  const term = search.value.trim();
  const matches = term && matcher(term);
  let [weight, end] = [0, 0];
  for (const frame of frames) {
    const isMatch = Boolean(matches) && frame !== root && isShown(frame) && matches(frame.name);
    frame.group.classList.toggle("match", isMatch);
    // A match inside another counts once.
    if (isMatch && frame.start >= end) {
      weight += Math.min(frame.weight, zoomed.weight);
      end = frame.start + frame.weight;
    }
  }
  area.classList.toggle("searching", Boolean(matches));
  const share = `Matched: ${((100 * weight) / zoomed.weight).toFixed(1)}%`;
  matched.textContent = !term ? "" : !matches ? "Not a valid pattern" : weight ? share : "No match";
}

function choose(frame) {
  if (!frame) return;
  chosen.group.classList.remove("chosen");
  chosen = frame;
  chosen.group.classList.add("chosen");
  describe(frame);
}

function zoom(frame) {
  zoomed = frame;
  draw();
  choose(frame);
}

const widest = (list) => list.toSorted((a, b) => b.weight - a.weight)[0];
const row = (step) =>
  frames.filter((frame) => isShown(frame) && frame.y === chosen.y + step * (root.rect.height.baseVal.value + 1));
const moves = {
  ArrowUp: () => row(-1).find((frame) => holds(frame, chosen)),
  ArrowDown: () => widest(row(1).filter((frame) => holds(chosen, frame))),
  ArrowLeft: () => row(0).findLast((frame) => frame.start < chosen.start),
  ArrowRight: () => row(0).find((frame) => frame.start > chosen.start),
};

function onKey(event) {
  const { key, target } = event;
  if (key === "Escape") {
    search.value = "";
    zoom(root);
    area.focus({ preventScroll: true });
  } else if (key === "Enter" && target === search) {
    choose(widest(frames.filter((frame) => frame.group.classList.contains("match"))));
    area.focus({ preventScroll: true });
  } else if ((key === "/" && target !== search) || (key === "f" && (event.ctrlKey || event.metaKey))) {
    search.focus();
    search.select();
  } else if (target === search || target === unzoom || event.altKey) {
    return;
  } else if (key === "Enter") {
    zoom(chosen);
  } else if (key in moves) {
    choose(moves[key]());
    area.focus({ preventScroll: true });
    for (const part of [chosen.rect, details]) part.scrollIntoView({ block: "nearest" });
  } else {
    return;
  }
  event.preventDefault();
}

// inferno's drawing calls this once it has loaded.
function init() {
  area = document.getElementById("frames");
  frames = [...area.children].map(readFrame).sort((a, b) => a.start - b.start || a.y - b.y);
  root = zoomed = chosen = frames[0];
  setAll(area, { tabindex: 0, role: "application", "aria-labelledby": "title" });
  setAll(details, { id: "details", "aria-live": "polite" });
  svg.appendChild(tooltip).id = "tooltip";

  for (const frame of frames) {
    frame.group.addEventListener("click", () => zoom(frame));
    frame.group.addEventListener("mousemove", () => describe(frame));
  }
  for (const event of ["mouseleave", "blur"]) area.addEventListener(event, () => describe(null));
  area.addEventListener("focus", () => choose(chosen));
  unzoom.addEventListener("click", () => {
    zoom(root);
    area.focus({ preventScroll: true });
  });
  search.addEventListener("input", mark);
  window.addEventListener("keydown", onKey);
  window.addEventListener("resize", draw);

  svg.removeAttribute("viewBox");
  svg.setAttribute("width", "100%");
  for (const control of header.querySelectorAll(".hide")) control.classList.remove("hide");
  new ResizeObserver(placeFrames).observe(header);
  draw();
  placeFrames();
}
