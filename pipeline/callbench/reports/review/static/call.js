// A call's page: the engines' counts, the filters, and stepping from error to error.
"use strict";

const lines = new Lines();
const player = new Player();
const everyEngine = data.engines.map((_, engine) => engine);
// The cells that hold a wanted error, in reading order.
let stops = [];
let wantedErrors = 0;
let current = null;
let byKeyboard = false;

for (const name in data.classes) offer("class", label(name), name);
const channels = [...new Set(turns.map((turn) => turn.channel))].filter((channel) => channel !== null);
for (const channel of channels.sort((a, b) => a - b)) offer("channel", `channel ${channel + 1}`, channel);
filters.elements.channel.parentNode.hidden = channels.length < 2;

const harms = Object.keys(HARMS).filter((name) => name in data.classes);
const switches = everyEngine.map(() => element("input", { type: "checkbox" }));
const headings = ["Engine", "WER", "Substituted", "Deleted", "Inserted", ...harms.map((name) => `${HARMS[name]}s`)];
$("#engines").append(
  element("thead", {}, element("tr", {}, ...headings.map((name) => element("th", { scope: "col" }, name)))),
  element(
    "tbody",
    { oninput: () => setFilter("hide", everyEngine.filter((engine) => !switches[engine].checked).join(",")) },
    ...data.scores.map(readScore).map((score, engine) => {
      const counts = [...score.errors, ...harms.map((name) => score.classes[data.classes[name]])];
      const name = element("label", {}, switches[engine], data.engines[engine]);
      return element(
        "tr",
        {},
        element("th", { scope: "row" }, name, ...tags(score), score.failure && element("small", {}, score.failure)),
        element("td", {}, element("b", {}, percent(score.total, data.words))),
        ...counts.map((count) => element("td", {}, number(count))),
      );
    }),
  ),
);

// The columns in which the reference or an engine starts to say this.
function matches(text, engines) {
  const found = new Set();
  const plain = (words) => words.toLowerCase().replace(/[^\p{L}\p{M}\p{N} ]/gu, "");
  const sought = plain(text).trim() || text.trim();
  for (const row of [data.reference, ...engines.map((engine) => data.reference.map((_, at) => written(engine, at)))]) {
    const words = row.map((word) => (word ? `${plain(word)} ` : ""));
    const whole = words.join("");
    let [column, end] = [0, words[0]?.length];
    for (let at = whole.indexOf(sought); at >= 0; at = whole.indexOf(sought, at + 1)) {
      while (end <= at) end += words[++column].length;
      found.add(column);
    }
  }
  return found;
}

function draw(chosen) {
  const hidden = chosen.hide.split(",");
  const engines = everyEngine.filter((engine) => !hidden.includes(String(engine)));
  everyEngine.forEach((engine) => (switches[engine].checked = engines.includes(engine)));
  const wanted = ({ op, classes }) =>
    (!chosen.op || op === chosen.op) && (!chosen.class || (classes >> data.classes[chosen.class]) & 1);
  const errorsIn = (column, engine) => errorsAt[engine].get(column)?.filter(wanted) ?? [];
  const found = chosen.find.trim() ? matches(chosen.find, engines) : null;
  lines.show(
    engines,
    wanted,
    ({ turn, columns }) =>
      (!chosen.channel || turn.channel === Number(chosen.channel)) &&
      (!found || columns.some((column) => found.has(column))) &&
      (!chosen.only || columns.some((column) => engines.some((engine) => errorsIn(column, engine).length))),
  );
  stops = [];
  wantedErrors = 0;
  for (const column of lines.lines.flatMap((line) => line.columns)) {
    for (const engine of engines) {
      const size = errorsIn(column, engine).length;
      if (size) stops.push({ column, engine, before: wantedErrors });
      wantedErrors += size;
    }
  }
  $("#previous").disabled = $("#next").disabled = !stops.length;
  select(current && lines.cellAt(current.column, current.engine) ? current : null);
}

// Negative if `a` is read before `b`.
const order = (a, b) => a.column - b.column || (a.engine ?? -1) - (b.engine ?? -1);

function describe({ op, classes, said, heard }) {
  const what = { s: `“${said}” became “${heard}”`, d: `deleted “${said}”`, i: `inserted “${heard}”` }[op];
  const names = Object.keys(data.classes).filter((name) => name !== "other" && (classes >> data.classes[name]) & 1);
  return names.length ? `${what} (${names.join(", ")})` : what;
}

function select(place, { play = false } = {}) {
  current = place;
  $(".current")?.classList.remove("current");
  const stop = place && stops.find((other) => !order(other, place));
  const total = counted(wantedErrors, "word error");
  $("#count").textContent = stop ? `${number(stop.before + 1)} of ${total}` : total;
  if (!place) return $("#detail").replaceChildren();
  const { column, engine } = place;
  lines.cellAt(column, engine).classList.add("current");
  const errors = errorsAt[engine]?.get(column) ?? [];
  const moment = momentOf(column, errors[0]);
  const trouble = play ? player.play(moment) : "";
  const text = engine === null ? data.reference[column] : written(engine, column);
  $("#detail").replaceChildren(
    element("b", {}, `${data.engines[engine] ?? "Reference"}: `),
    errors.map(describe).join("; ") || [text && `“${text}”`, engine !== null && "no error"].filter(Boolean).join(", ") || "nothing",
    element("small", {}, [moment && `${moment.where}.`, trouble].filter(Boolean).join(" ")),
  );
}

function step(forward) {
  if (!stops.length) return;
  const next = forward
    ? (current && stops.find((stop) => order(stop, current) > 0)) || stops[0]
    : (current && stops.findLast((stop) => order(stop, current) < 0)) || stops.at(-1);
  select(next);
  $(".current").closest(".line").scrollIntoView({ block: "nearest" });
  $(".current").scrollIntoView({ block: "nearest", inline: "nearest" });
}

$("#next").onclick = () => step(true);
$("#previous").onclick = () => step(false);
$("#lines").onclick = ({ target }) => {
  const cell = target.closest("td");
  if (cell) select(lines.placeOf(cell), { play: true });
};
addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("input[type=search]")) return;
  const free = !target.matches("a, button, input, select, audio");
  if (/^[np]$/i.test(key) && !target.matches("select")) {
    step(key.toLowerCase() === "n");
    $("#lines").focus({ preventScroll: true }); // so that Enter plays
  } else if (key === "Enter" && free && current) select(current, { play: true });
  else if (key !== " " || !free || !player.toggle()) return;
  event.preventDefault();
});
// After a choice by mouse or touch, N and P step through errors and not through the options.
filters.addEventListener("change", ({ target }) => {
  if (target.matches("select") && !byKeyboard) $("#lines").focus({ preventScroll: true });
});
filters.onkeydown = () => (byKeyboard = true);
filters.onpointerdown = () => (byKeyboard = false);

watchFilters(draw);
let width = $("#lines").clientWidth;
addEventListener("resize", () => {
  if (width !== (width = $("#lines").clientWidth)) filters.oninput();
});
