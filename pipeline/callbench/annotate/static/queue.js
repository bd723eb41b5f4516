// The list of calls, and which to take next.

import { $, clock, counted, make, post, show, tell } from "./page.js";

const GROUPS = {
  holdout: ["Main set", "The comparison of engines waits for these."],
  second: ["Second pass", "Someone else transcribes these again, without seeing the first pass."],
  adjudication: ["Settle differences", "Choose between the two passes where they differ."],
  development: ["Extra calls", "These are for tuning the engines. The comparison does not wait for them."],
  diagnostic: ["Problem calls", "These were picked for a closer look."],
};
const REFRESH_MS = 15_000;
const DRAFTING_REFRESH_MS = 2_000;

let showing = null;

export function hideQueue() {
  clearTimeout(showing?.timer);
  showing = null;
}

export async function showQueue(person, news, open) {
  const mine = (showing = { timer: 0, drawn: "" });
  document.title = "Transcribe calls";
  $("#person").textContent = person;

  async function refresh() {
    let delay = DRAFTING_REFRESH_MS;
    try {
      const { tasks, drafting } = await post("queue", { by: person });
      if (showing !== mine) return;
      if (!drafting) delay = REFRESH_MS;
      if (mine.drawn !== (mine.drawn = JSON.stringify(tasks))) draw(tasks, person, open);
      tell($("#news"), news);
    } catch (error) {
      tell($("#news"), error.message);
    }
    if (showing === mine) mine.timer = setTimeout(refresh, delay);
  }

  await refresh();
  show("queue");
  $("#next").focus();
}

const groupOf = (task) => (task.stage === "first" ? task.part : task.stage);
const isOut = (task) => task.sent && task.status === "to do";
const undone = (task) => task.status === "to do" || task.status === "started";

function draw(tasks, person, open) {
  const focused = document.activeElement.dataset.task;
  const groups = Object.keys(GROUPS)
    .map((name) => [name, tasks.filter((task) => groupOf(task) === name)])
    .filter(([, members]) => members.length);
  const free = tasks.filter((task) => task.status !== "done" && !task.barred && !isOut(task));
  const next = free.find((task) => task.status !== "to do" && task.by === person) ?? free[0];
  const [name, members] =
    groups.find(([name]) => next && name === groupOf(next)) ??
    groups.find(([, members]) => members.some(undone)) ??
    groups[0];
  const left = members.filter(undone);
  const minutes = Math.ceil(left.reduce((sum, task) => sum + task.duration_s, 0) / 60);
  const waiting = tasks.some(undone);
  $("#headline").textContent = waiting || next
    ? `${GROUPS[name][0]}: ${members.length - left.length} of ${counted(members.length, "call")} done`
    : "Every call is done";
  Object.assign($("#progress"), { max: members.length, value: members.length - left.length });
  $("#remaining").textContent = next
    ? `${counted(minutes, "minute")} of audio to go.`
    : waiting
      ? "Nothing is left for you just now. The list below says why."
      : "Thank you. The report can now be built.";
  $("#next").hidden = !next;
  $("#next span").textContent = next?.status === "to do" ? "Start the next call" : "Carry on";
  $("#next").onclick = () => open(next);
  $("#groups").replaceChildren(
    ...groups.map(([name, members]) =>
      make(
        "section",
        {},
        make("h2", {}, GROUPS[name][0]),
        make("p", { className: "soft" }, GROUPS[name][1]),
        ...members.map((task) => row(task, open)),
      ),
    ),
  );
  rows().find((element) => element.dataset.task === focused)?.focus();
}

function row(task, open) {
  const by = task.by ? ` by ${task.by}` : "";
  const status = {
    "to do": isOut(task) ? "Sent to an outside transcriber" : (task.barred ?? "To do"),
    started: task.barred ?? `Started${by}`,
    done: `✓ Done${by}`,
    reopened: `Changed${by}, and not finished again`,
  }[task.status];
  const element = make(
    "button",
    { className: "task", disabled: !!task.barred, title: task.barred ?? "", onclick: () => open(task) },
    make("span", {}, task.call_id),
    make("span", {}, clock(task.duration_s)),
    make("span", { className: task.barred && undone(task) ? "" : task.status }, status),
  );
  element.dataset.task = `${task.stage} ${task.call_id}`;
  return element;
}

const rows = () => [...document.querySelectorAll("#next:not([hidden]), .task:enabled")];

addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!showing) return;
  // The Enter that finished a call must not also open the next.
  if (event.key === "Enter" && event.repeat) event.preventDefault();
  else if (event.key === "Enter" && event.target === document.body && !$("#next").hidden) $("#next").click();
  if (!step) return;
  event.preventDefault();
  const all = rows();
  all[all.indexOf(document.activeElement) + step]?.focus();
});
