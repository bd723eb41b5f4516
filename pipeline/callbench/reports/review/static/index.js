// The list of calls: search, filters and sorting.
"use strict";

// A browser lays out this many rows at once without a wait.
const ROWS = 200;
const natural = new Intl.Collator("en", { numeric: true });

const calls = data.calls;
const strata = [...new Set(calls.flatMap((call) => Object.keys(call.strata)))];
for (const call of calls) {
  call.scores = call.scores.map(readScore);
  const flags = call.scores.flatMap((score) => [score.failure && `failed ${score.failure}`, ...score.flags]);
  const labels = [call.id, call.pseudonym, ...Object.values(call.strata), call.diagnostic ? "diagnostic" : "", ...flags];
  call.text = labels.join("\n").toLowerCase();
}
const anyAudio = calls.some((call) => call.audio);
for (const name in data.classes) offer("class", HARMS[name] ? `${HARMS[name]}s` : `errors in ${label(name)}`, name);
data.engines.forEach((name, engine) => offer("engine", name, engine));

const stratum = (call, name) => call.strata[name] || "(blank)";

function amount(score, wanted) {
  if (wanted === "failed") return Number(Boolean(score.failure));
  return wanted === "flagged" ? score.flags.length : score.classes[data.classes[wanted]];
}

function draw(chosen, most = ROWS) {
  const wanted = chosen.class;
  const byClass = wanted in data.classes;
  const columns = [
    { name: "Call", value: (call) => call.id },
    ...data.engines.map((name, engine) => ({
      name,
      numeric: true,
      value: ({ scores, words }) => (byClass ? amount(scores[engine], wanted) : scores[engine].total / (words || 1)),
    })),
    { name: "Words", numeric: true, value: (call) => call.words },
    ...strata.map((name) => ({ name, value: (call) => stratum(call, name) })),
  ];
  const search = chosen.search.trim().toLowerCase();
  const from = (call) => (chosen.engine ? [call.scores[chosen.engine]] : call.scores);
  const has = (score) => (wanted ? amount(score, wanted) : !chosen.engine || score.total);
  // "Call 1" from the report means that call, and not Call 12 as well.
  const named = calls.filter((call) => call.pseudonym.toLowerCase() === search);
  const shown = (named.length ? named : calls).filter((call) => call.text.includes(search) && from(call).some(has));

  const sort = Number(chosen.sort) || 1; // a column, counted from 1; negative is descending
  const key = columns[Math.abs(sort) - 1] ?? columns[0];
  const compare = key.numeric ? (a, b) => a - b : natural.compare;
  shown.sort((a, b) => Math.sign(sort) * compare(key.value(a), key.value(b)));

  const heading = (column, place) => {
    const first = (column.numeric ? -1 : 1) * (place + 1);
    const onclick = () => {
      setFilter("sort", column === key ? -sort : first);
      $("#calls").querySelectorAll("thead button")[place].focus();
    };
    const ariaSort = column === key ? (sort > 0 ? "ascending" : "descending") : null;
    const className = column.numeric ? "" : "text";
    return element("th", { scope: "col", className, ariaSort }, element("button", { onclick }, column.name));
  };
  const under = (scores) => {
    const count = sum(scores.map((score) => (byClass ? amount(score, wanted) : score.total)));
    return byClass && !HARMS[wanted] ? `${number(count)} in ${label(wanted)}` : counted(count, HARMS[wanted] ?? "error");
  };
  const rate = (scores, words, ...more) => {
    const errors = sum(scores.map((score) => score.total));
    const cell = element("td", { className: "shaded" }, percent(errors, words), element("small", {}, under(scores)), ...more);
    cell.style.setProperty("--depth", Math.min((2 * errors) / (words || Infinity), 1));
    return cell;
  };
  const row = (call) =>
    element(
      "tr",
      {},
      element(
        "th",
        { scope: "row" },
        element("a", { href: call.page + (byClass ? `#${new URLSearchParams({ class: wanted, only: "on" })}` : "") }, call.id),
        element("small", {}, call.pseudonym, anyAudio && !call.audio && " · no audio"),
        call.diagnostic && element("span", { className: "tag" }, "diagnostic"),
      ),
      ...call.scores.map((score) => rate([score], call.words, ...tags(score))),
      element("td", {}, number(call.words)),
      ...strata.map((name) => element("td", { className: "text" }, stratum(call, name))),
    );
  const headline = shown.filter((call) => !call.diagnostic);
  const words = sum(headline.map((call) => call.words));
  const together = element(
    "tr",
    { className: "together" },
    element("th", { scope: "row" }, "Together", element("small", {}, "unweighted")),
    ...data.engines.map((_, engine) => rate(headline.map((call) => call.scores[engine]), words)),
    element("td", {}, number(words)),
    ...strata.map(() => element("td")),
  );
  const none = element("tr", {}, element("td", { colSpan: columns.length, className: "absent" }, "No call matches."));
  $("#calls").style.setProperty("--columns", columns.length);
  $("#calls").replaceChildren(
    element("thead", {}, element("tr", {}, ...columns.map(heading)), headline.length > 1 && together),
    element("tbody", {}, ...shown.slice(0, most).map(row), !shown.length && none),
  );
  $("#count").textContent = `${number(shown.length)} of ${counted(calls.length, "call")}`;
  Object.assign($("#more"), {
    hidden: shown.length <= most,
    textContent: `Show more (${number(shown.length - most)} left)`,
    onclick: () => {
      draw(chosen, most + 5 * ROWS);
      $("#calls").querySelectorAll("tbody a")[most].focus();
    },
  });
}

watchFilters(draw);
