// The lined-up words. Turns are broken into lines that fit, and a line is drawn when it nears the screen.
"use strict";

// These are as in review.css.
const CELL_PADDING_PX = 10;
const SIGN_PX = 13;
const ROW_PX = 26;
const OPS = { s: "substituted", d: "deleted", i: "inserted" };

const turns = [];
const turnOf = [];
for (const [size, channel, speaker, start_s, end_s] of data.turns) {
  const turn = { first: turnOf.length, end: turnOf.length + size, channel, speaker, start_s, end_s };
  turns.push(turn);
  while (turnOf.length < turn.end) turnOf.push(turn);
}
const speakers = [...new Set(turns.map((turn) => turn.speaker))];

// For each engine, by column.
const errorsAt = data.errors.map((errors, engine) => {
  const found = new Map();
  for (const [column, op, classes, said, heard, moment] of errors) {
    if (!found.has(column)) found.set(column, []);
    found.get(column).push({ engine, column, op, classes, said, heard, moment });
  }
  return found;
});

function clock(time_s) {
  const two = (count) => String(Math.floor(count)).padStart(2, "0");
  const minutes = time_s < 3600 ? Math.floor(time_s / 60) : `${Math.floor(time_s / 3600)}:${two((time_s / 60) % 60)}`;
  return `${minutes}:${two(time_s % 60)}`;
}

function written(engine, column) {
  const text = data.heard[engine][column];
  return text === 0 ? data.reference[column] : text;
}

// What an engine's cell holds: its own words, and those of the reference that it dropped.
function content(engine, column) {
  const errors = errorsAt[engine].get(column) ?? [];
  const dropped = errors.filter((error) => error.op === "d").map((error) => error.said);
  // Part of a word that is written in an earlier column, such as the cents of "$42.15".
  const text = written(engine, column) || errors.map((error) => error.heard).join(" ").trim();
  const whole = !text && dropped.length && dropped.length === data.counted[column];
  return { errors, text, dropped: whole ? data.reference[column] : dropped.join(" ") };
}

// A function that gives a text's width in this element's font.
function measure(box, weight) {
  const pen = document.createElement("canvas").getContext("2d");
  const { fontSize, fontFamily } = getComputedStyle(box);
  const widths = new Map();
  pen.font = `${weight} ${fontSize} ${fontFamily}`;
  return (text) => widths.get(text) ?? widths.set(text, pen.measureText(text).width).get(text);
}

class Lines {
  #box = $("#lines");
  #width = measure(this.#box, 400);
  #boldWidth = measure(this.#box, 600);
  #lineOf = new Map(); // by its element
  #watcher = new IntersectionObserver(
    (entries) => entries.forEach((entry) => entry.isIntersecting && this.#draw(this.#lineOf.get(entry.target))),
    { rootMargin: "1200px" },
  );
  lines = [];

  constructor() {
    addEventListener("beforeprint", () => this.lines.forEach((line) => this.#draw(line)));
  }

  #columnWidth(column) {
    let widest = this.#boldWidth(data.reference[column]);
    for (const engine of this.engines) {
      const { errors, text, dropped } = content(engine, column);
      widest = Math.max(widest, this.#width(`${text} ${dropped}`.trim()) + (errors.length ? SIGN_PX : 0));
    }
    return Math.ceil(widest) + CELL_PADDING_PX;
  }

  // `wanted` says which errors stand out, and `keep` which lines are shown.
  show(engines, wanted, keep) {
    Object.assign(this, { engines, wanted, lines: [] });
    const names = ["Reference", ...engines.map((engine) => data.engines[engine])];
    const margin = Math.min(Math.max(...names.map((name) => this.#width(name))) * 0.85 + 14, this.#box.clientWidth / 4);
    const room = this.#box.clientWidth - margin - 12;
    this.#box.style.setProperty("--label", `${margin}px`);
    this.#box.style.setProperty("--line", `${names.length * ROW_PX}px`);
    this.#watcher.disconnect();
    this.#lineOf.clear();
    const page = document.createDocumentFragment();
    for (const turn of turns) {
      const kept = this.#broken(turn, room).filter(keep);
      if (!kept.length) continue;
      const className = `turn side-${(turn.channel ?? speakers.indexOf(turn.speaker)) % 2}`;
      const block = page.appendChild(element("div", { className }));
      for (const line of kept) {
        line.box = block.appendChild(element("div", { className: "line" }));
        line.opens = line === kept[0];
        this.lines.push(line);
        this.#lineOf.set(line.box, line);
        this.#watcher.observe(line.box);
      }
    }
    const nothing = turns.length ? "No line matches." : "Neither the reference nor any engine has a word.";
    this.#box.replaceChildren(this.lines.length ? page : element("p", { className: "note" }, nothing));
    this.lines.slice(0, 20).forEach((line) => this.#draw(line));
  }

  #broken(turn, room) {
    const lines = [];
    let used = Infinity;
    for (let column = turn.first; column < turn.end; column++) {
      if (!data.reference[column] && !this.engines.some((engine) => written(engine, column))) continue;
      const width = this.#columnWidth(column);
      if (used + width > room) {
        lines.push({ turn, columns: [] });
        used = 0;
      }
      lines.at(-1).columns.push(column);
      used += width;
    }
    return lines;
  }

  #draw(line) {
    if (!line || line.box.firstChild) return;
    this.#watcher.unobserve(line.box);
    const row = (name, cell) => element("tr", {}, element("th", { scope: "row", title: name }, element("div", {}, name)), ...line.columns.map(cell));
    const said = (column) => element("td", { className: data.counted[column] ? "" : "uncounted" }, data.reference[column]);
    const { turn, columns } = line;
    const source = data.sources[columns[0]];
    const start_s = (columns[0] === turn.first ? turn.start_s : null) ?? data.starts_s[columns[0]];
    const rough = "tx".includes(source) && start_s !== turn.start_s;
    const heading = element(
      "div",
      { className: "heading" },
      start_s !== null && element("span", {}, `${rough ? "about " : ""}${clock(start_s)}`),
      line.opens && turn.speaker && element("b", {}, turn.speaker.replace(/^\d+$/, "speaker $&")),
      line.opens && turn.channel !== null && element("span", {}, `channel ${turn.channel + 1}`),
    );
    const engines = this.engines.map((engine) => row(data.engines[engine], (column) => this.#cell(engine, column)));
    line.box.append(heading, element("table", {}, row("Reference", said), ...engines));
  }

  #cell(engine, column) {
    const { errors, text, dropped } = content(engine, column);
    const cell = element("td");
    if (errors.length) {
      const wanted = errors.filter(this.wanted);
      const [{ op }] = wanted.length ? wanted : errors;
      const className = wanted.length ? op : `${op} faint`;
      const ariaLabel = `${OPS[op]}: ${op === "d" ? dropped : text}`;
      cell.append(element("span", { className, ariaLabel, role: "mark" }, text, text && dropped && " ", dropped && element("del", {}, dropped)));
    } else if (text) cell.append(text);
    else if (data.counted[column]) cell.className = "covered";
    return cell;
  }

  // With no engine, the reference's cell. Nothing, if the filters hide it.
  cellAt(column, engine = null) {
    const line = this.lines.find(({ columns }) => columns.at(-1) >= column);
    const row = engine === null ? 0 : this.engines.indexOf(engine) + 1;
    if (!line?.columns.includes(column) || (engine !== null && !row)) return null;
    this.#draw(line);
    return line.box.lastChild.rows[row].cells[line.columns.indexOf(column) + 1];
  }

  placeOf(cell) {
    const line = this.#lineOf.get(cell.closest(".line"));
    return { column: line.columns[cell.cellIndex - 1], engine: this.engines[cell.parentNode.rowIndex - 1] ?? null };
  }
}
