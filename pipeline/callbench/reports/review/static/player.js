// Plays the moment at which a word was said.
"use strict";

// For each source of a time: the seconds played before and after it, and what the reader is told.
// The less sure the time, the more is played.
const SOURCES = {
  r: [1, 2.5, "by the reference's word times"],
  e: [1, 2.5, "by an engine's word times"],
  t: [0.3, 0.3, "the whole turn, by the reference's times"],
  x: [3, 6, "estimated: nothing gives this word's time"],
};
const TICK_MS = 40;

function momentOf(column, error) {
  const [time_s, source] = error?.moment ?? [data.starts_s[column], data.sources[column]];
  if (!(source in SOURCES)) return null;
  const [before_s, after_s, note] = SOURCES[source];
  const { start_s, end_s } = source === "t" ? turnOf[column] : { start_s: time_s, end_s: time_s };
  const where = `${source === "x" ? "About" : "At"} ${clock(start_s)}, ${note}`;
  return { from_s: Math.max(start_s - before_s, 0), to_s: end_s + after_s, where };
}

class Player {
  #audio = $("audio");
  #stop_s = Infinity;
  #timer;

  constructor() {
    const audio = this.#audio;
    if (!audio) return;
    audio.onplay = () => {
      clearInterval(this.#timer);
      this.#timer = setInterval(() => audio.currentTime >= this.#stop_s && audio.pause(), TICK_MS);
    };
    audio.onpause = () => {
      if (!audio.paused) return; // another word was chosen meanwhile
      clearInterval(this.#timer);
      this.#stop_s = Infinity;
    };
    // The listener's own seeking ends the excerpt.
    audio.onseeking = () => audio.currentTime >= this.#stop_s && (this.#stop_s = Infinity);
    audio.onerror = () => this.#lost();
    if (audio.error) this.#lost();
  }

  #lost() {
    const place = this.#audio.getAttribute("src");
    const why = ` This browser cannot open ${place}. If the recording or these pages have moved, build the pages again.`;
    $("#lines").before(element("p", { className: "notice", id: "silence" }, element("b", {}, "No audio."), why));
    this.#audio.remove();
    this.#audio = null;
  }

  // Says why not, if it cannot.
  play(moment) {
    const audio = this.#audio;
    if (!audio) return "There is no audio to play.";
    if (!moment) return "";
    if (moment.from_s >= audio.duration) return `The recording ends before that, at ${clock(audio.duration)}.`;
    this.#stop_s = moment.to_s;
    audio.currentTime = moment.from_s;
    this.#resume();
    return "";
  }

  #resume() {
    // Refused when it is paused again at once, which is no fault.
    this.#audio.play().catch(() => {});
  }

  // Whether there is anything to play.
  toggle() {
    if (this.#audio?.paused) this.#resume();
    else this.#audio?.pause();
    return Boolean(this.#audio);
  }
}
