// What the list and the calls' pages share. Browsers load no modules from disk, so these are globals.
"use strict";

const $ = (selector) => document.querySelector(selector);
const data = JSON.parse($("#data").textContent);
const filters = $("#filters");
const grouped = new Intl.NumberFormat("en-US");
const number = (count) => grouped.format(count);
const sum = (counts) => counts.reduce((total, count) => total + count, 0);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// The classes that count whole things gone wrong. The others count word errors.
const HARMS = { slots: "slot error", "polarity flips": "polarity flip", keywords: "keyword error" };
const label = (name) => (name === "other" ? "other words" : name);

// Strings become text nodes, so nothing from a call is ever read as markup.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) made.append(child);
  return made;
}

function percent(errors, words) {
  if (!words) return "no words";
  const rate = errors / words;
  if (rate > 0 && rate < 0.0005) return "<0.1%";
  if (rate >= 0.9995 && rate < 1) return ">99.9%";
  // An exact half goes to the even digit, as it does in the report.
  const even = Number.isInteger(rate * 400) && (rate * 400) % 4 === 1;
  return `${(rate * 100 - (even ? 0.01 : 0)).toFixed(1)}%`;
}

const readScore = ([errors, classes, failure, flags]) => ({ errors, classes, failure, flags, total: sum(errors) });

const tags = (score) =>
  [...(score.failure ? ["failed"] : []), ...score.flags].map((name) => element("span", { className: "tag" }, name));

function offer(name, text, value) {
  filters.elements[name].append(element("option", { value }, text));
}

// The filters are kept in the address, so that Back, a reload and a bookmark all keep them.
function watchFilters(draw) {
  const restore = () => {
    const saved = new URLSearchParams(location.hash.slice(1));
    for (const field of filters.querySelectorAll("[name]")) {
      if (field.type === "checkbox") field.checked = saved.has(field.name);
      else field.value = saved.get(field.name) ?? "";
      if (field.selectedIndex < 0) field.selectedIndex = 0;
    }
    draw(Object.fromEntries(new FormData(filters)));
  };
  filters.oninput = () => {
    const chosen = [...new FormData(filters)].filter(([, value]) => value);
    history.replaceState(null, "", `#${new URLSearchParams(chosen)}`);
    restore();
  };
  filters.onsubmit = (event) => event.preventDefault();
  addEventListener("hashchange", restore);
  restore();
}

function setFilter(name, value) {
  filters.elements[name].value = value;
  filters.oninput();
}
