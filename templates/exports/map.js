"use strict";
// Record text reaches the page only as text nodes.

const MOST_TITLES = 150;
const MOST_MARKS = 10000;
const MOST_LISTED = 200;
const MOST_DRAWN = 8;
const KINDS = { adr: "decision", gotcha: "gotcha", lesson: "lesson", constraint: "constraint", fact: "fact" };
const TEXTS = { context: "Context", choice: "Choice", rejected: "Rejected options", consequences: "Consequences" };

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const records = new Map(data.records.map((record) => [record.id, record]));
const domains = new Map(data.domains.map((domain) => [domain.id, domain]));
const today = new Date().toISOString().slice(0, 10);
const chosenKinds = new Set();
const onCode = new Map();
let marks = new Map();
let lit = [];
let opener = null;

function collect(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  if (map.get(key).at(-1) !== value) map.get(key).push(value);
}

for (const record of data.records) Object.assign(record, { successors: [], evidence: [] });
for (const record of data.records) {
  records.get(record.supersedes)?.successors.push(record);
  for (const id of record.supports ?? []) records.get(id)?.evidence.push(record);
  for (const anchor of record.anchors) {
    collect(onCode, anchor.path, record);
    collect(onCode, anchor.place, record);
  }
  const inForce = record.status === "accepted" && !(record.until && record.until <= today);
  record.standing = record.status === "proposed" ? "proposed" : inForce ? "current" : "ended";
  const texts = ["id", "title", ...Object.keys(TEXTS)].map((name) => record[name] ?? "");
  record.words = [...texts, ...record.labels, ...record.anchors.map((each) => each.place)].join(" ").toLowerCase();
}

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

function draw(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const looks = (record) => `${record.kind} ${record.standing}${record.problem ? " problem" : ""}`;

function recordButton(record, withTitle = true) {
  const title = withTitle && make("span", "title", shortened(record.title ?? "", 200));
  const button = make("button", `record ${looks(record)}`, make("span", "mark"), title);
  button.title = `${shortened(record.title ?? "", 200)} (${KINDS[record.kind]}, ${record.status})`;
  button.dataset.go = `record/${record.id}`;
  return button;
}

function placeButton(place, text) {
  const button = make("button", "place", text);
  button.title = place;
  button.dataset.go = `code/${place}`;
  return button;
}

// The map

function cardsOf(record, anchor) {
  const grouping = byId("grouping").value;
  if (grouping === "domain") return record.domains ?? ["No domain"];
  if (grouping === "label") return record.labels.length ? record.labels : ["No tag"];
  if (!anchor.path) return ["Not tied to a file"];
  const folder = anchor.folder ? anchor.path : anchor.path.split("/").slice(0, -1).join("/");
  return [folder && folder !== "." ? `${folder}/` : "Repository root"];
}

function rowOf(path, members, card, isDense) {
  const name = path === "." ? "whole repository" : `${path}/` === card ? "whole folder" : path;
  const text = name.startsWith(card) ? name.slice(card.length) : name;
  const buttons = members.map((record) => {
    const button = recordButton(record, !isDense);
    collect(marks, record.id, button);
    return button;
  });
  return make("div", "row", path ? placeButton(path, text) : make("span"), make("div", "records", buttons));
}

function visible() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const standing = byId("standing").value;
  return data.records.filter(
    (record) =>
      (standing === "all" || standing === record.standing || (standing === "problem" && record.problem)) &&
      (!chosenKinds.size || chosenKinds.has(record.kind)) &&
      words.every((word) => record.words.includes(word)),
  );
}

function drawMap() {
  const found = visible();
  const isDense = found.length > MOST_TITLES;
  const cards = new Map();
  for (const record of found.slice(-MOST_MARKS)) {
    for (const anchor of record.anchors.length ? record.anchors : [{ path: "" }]) {
      for (const card of cardsOf(record, anchor)) {
        if (!cards.has(card)) cards.set(card, new Map());
        collect(cards.get(card), anchor.path, record);
      }
    }
  }
  marks = new Map();
  const titleOf = (card) => domains.get(card)?.title ?? card;
  const sorted = [...cards].sort(([one], [other]) => titleOf(one).localeCompare(titleOf(other), "en"));
  const drawn = sorted.map(([card, rows]) => {
    const size = counted(new Set([...rows.values()].flat()).size, "record");
    const paths = [...rows.keys()].sort();
    return make(
      "section",
      "card",
      make("h2", "", make("span", "", titleOf(card)), make("small", "", size)),
      domains.has(card) && make("p", "", shortened(domains.get(card).summary, 300)),
      paths.map((path) => rowOf(path, rows.get(path), card, isDense)),
    );
  });
  const notices = [
    data.truncated && `${counted(data.truncated, "node")} beyond --max-nodes did not fit in this export.`,
    found.length > MOST_MARKS && `Only the newest ${counted(MOST_MARKS, "record")} are drawn.`,
    isDense && `Each mark is a record. Titles appear when a search or filter leaves ${MOST_TITLES} or fewer.`,
  ].filter(Boolean);
  const nothing = records.size ? "No record matches." : "This export holds no records.";
  const body = found.length ? make("div", isDense ? "cards dense" : "cards", drawn) : make("p", "empty", nothing);
  byId("map").replaceChildren(...(notices.length ? [make("p", "notice", notices.join(" "))] : []), body);
  const some = found.length < records.size ? `${found.length.toLocaleString("en")} of ` : "";
  byId("count").textContent = `${some}${counted(records.size, "record")} · ${data.audience} audience`;
}

// The panel

function linksOf(record) {
  const known = (ids) => ids.map((id) => records.get(id)).filter(Boolean);
  const neighbours = new Set(record.anchors.flatMap((anchor) => onCode.get(anchor.place)));
  neighbours.delete(record);
  return {
    Supersedes: known([record.supersedes]),
    Successors: record.successors,
    Evidence: record.evidence,
    Supports: known(record.supports ?? []),
    "On the same code": [...neighbours],
  };
}

// The record in the middle, its code on the left, and the records that it is linked to on the right.
function diagram(record, links) {
  const code = record.anchors.map(({ place }) => ({ text: place.split(/::|\//).at(-1), go: `code/${place}` }));
  const linked = Object.entries(links).slice(0, -1).flatMap(([name, others]) =>
    others.map((other) => ({ text: other.title, go: `record/${other.id}`, looks: looks(other), name })),
  );
  const sides = [code, linked].map((side) => side.slice(0, MOST_DRAWN));
  const height = Math.max(...sides.map((side) => side.length)) * 24 + 8;
  const picture = draw("svg", { viewBox: `0 0 440 ${height}`, "aria-hidden": "true" });
  sides.forEach((side, isRight) =>
    side.forEach((node, index) => {
      const [x, y, middle] = [isRight ? 250 : 150, height / 2 + (index - (side.length - 1) / 2) * 24, height / 2];
      const bend = (x + 200) / 2;
      const line = ["Supersedes", "Successors"].includes(node.name) ? "supersedes" : "";
      const label = { x: x + (isRight ? 10 : -10), y: y + 4, "text-anchor": isRight ? "start" : "end" };
      picture.append(
        draw("path", { d: `M200 ${middle}C${bend} ${middle} ${bend} ${y} ${x} ${y}`, class: line }),
        draw(
          "g",
          { class: node.looks ?? "", "data-go": node.go },
          draw("circle", { cx: x, cy: y, r: 5 }),
          draw("text", label, shortened(node.text ?? "", isRight ? 29 : 22)),
        ),
      );
    }),
  );
  picture.append(draw("circle", { cx: 200, cy: height / 2, r: 9, class: record.kind }));
  return code.length + linked.length ? picture : null;
}

function listed(heading, others) {
  const more = others.length > MOST_LISTED && make("p", "", `And ${counted(others.length - MOST_LISTED, "other")}.`);
  const buttons = others.slice(0, MOST_LISTED).map((other) => recordButton(other));
  return others.length ? [make("h3", "", heading), ...buttons, more] : [];
}

function recordDetails(record, links) {
  const badges = [KINDS[record.kind], record.status, record.trust, ...record.labels];
  const facts = {
    From: record.from,
    Until: record.until,
    Domains: (record.domains ?? []).map((id) => domains.get(id).title).join(", "),
    Source: record.source,
    Author: record.author,
    Id: record.id,
  };
  const stateOf = (anchor) => (anchor.state === "live" ? "" : ` (${anchor.state})`);
  return [
    make("h2", "", record.title),
    make(
      "div",
      "badges",
      badges.map((text) => make("span", "", text)),
      (record.flags ?? []).map((text) => make("span", "warn", text)),
    ),
    diagram(record, links),
    ...Object.entries(TEXTS).flatMap(([name, heading]) =>
      record[name] ? [make("h3", "", heading), make("p", "", record[name])] : [],
    ),
    record.anchors.length && make("h3", "", "Code"),
    ...record.anchors.map((anchor) => placeButton(anchor.place, anchor.place + stateOf(anchor))),
    ...Object.entries(links).flatMap(([heading, others]) => listed(heading, others)),
    make("h3", "", "About"),
    ...Object.entries(facts).map(([name, value]) => value && make("p", "", `${name}: ${value}`)),
  ];
}

function addressed() {
  try {
    return decodeURIComponent(location.hash.slice(1)).match(/^(record|code)\/(.+)$/s) ?? [];
  } catch {
    return [];
  }
}

function drawPanel() {
  const [, type, name] = addressed();
  const record = type === "record" && records.get(name);
  const links = record ? linksOf(record) : { Records: (type === "code" && onCode.get(name)) || [] };
  const near = Object.values(links).flat();
  const close = make("button", "close", "Close");
  close.dataset.go = "";
  const details = record ? recordDetails(record, links) : [make("h2", "", name), ...listed("Records", near)];
  byId("panel").replaceChildren(close, ...details.filter(Boolean));
  byId("panel").hidden = !record && !near.length;
  for (const mark of lit) mark.classList.remove("chosen", "near");
  lit = [record, ...near].flatMap((each) => marks.get(each.id) ?? []);
  for (const mark of lit) mark.classList.add(mark.dataset.go === `record/${record.id}` ? "chosen" : "near");
}

// The controls

function redraw() {
  drawMap();
  drawPanel();
}

for (const [kind, name] of Object.entries(KINDS)) {
  const count = data.records.filter((record) => record.kind === kind).length;
  const button = make("button", kind, make("span", "mark"), counted(count, name));
  button.setAttribute("aria-pressed", "false");
  button.addEventListener("click", () => {
    if (!chosenKinds.delete(kind)) chosenKinds.add(kind);
    button.setAttribute("aria-pressed", chosenKinds.has(kind));
    redraw();
  });
  if (count) byId("kinds").append(button);
}
for (const name of ["proposed", "ended", "problem"]) {
  if (data.records.some((record) => record.standing === name || (name === "problem" && record.problem))) {
    byId("kinds").append(make("span", `key ${name}`, make("span", "mark"), name));
  }
}
for (const id of ["search", "grouping", "standing"]) byId(id).addEventListener("input", redraw);
document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-go]");
  if (!target) return;
  if (byId("map").contains(target)) opener = target;
  location.hash = target.dataset.go.split("/").map(encodeURIComponent).join("/");
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !byId("panel").hidden) location.hash = "";
});
addEventListener("hashchange", () => {
  drawPanel();
  byId("panel").scrollTop = 0;
  opener?.scrollIntoView({ block: "nearest" });
  (byId("panel").hidden ? opener : byId("panel"))?.focus({ preventScroll: true });
});
redraw();
