// The last turn's gap, by stage, against the budget.

import { byId, element } from "./dom.js";
import { on } from "./link.js";

const STAGES = [
  ["pause_ms", "pause", "#94a3b8"],
  ["transcript_ms", "transcribing", "#38bdf8"],
  ["judged_ms", "reading", "#6366f1"],
  ["first_token_ms", "deciding", "#a855f7"],
  ["first_clause_ms", "first words", "#14b8a6"],
  ["first_audio_ms", "voice", "#84cc16"],
  ["first_sound_ms", "waiting", "#f59e0b"],
];
const seconds = (ms) => `${(ms / 1000).toFixed(2).replace(/0$/, "")} s`;
let budget = 2500;

on("status", (status) => (budget = status.budget_ms ?? budget));
on("turn", (turn) => {
  const gap = turn.first_sound_ms;
  if (gap === null) return;
  const pieces = [];
  const labels = [];
  let reached = 0;
  for (const [key, label, tint] of STAGES) {
    if (turn[key] === null) continue;
    const spent = Math.max(0, turn[key] - reached);
    reached += spent;
    pieces.push(element("span"));
    labels.push(element("li", {}, `${label} ${spent} ms`));
    pieces.at(-1).style.width = `${(100 * spent) / Math.max(budget, gap)}%`;
    for (const part of [pieces.at(-1), labels.at(-1)]) part.style.setProperty("--tint", tint);
  }
  byId("bar").replaceChildren(...pieces);
  byId("stages").replaceChildren(...labels);
  Object.assign(byId("bar"), { ariaValueNow: Math.min(gap, budget), ariaValueMax: budget });
  byId("gap").textContent = `${seconds(gap)}, ${gap > budget ? "over" : "within"} ${seconds(budget)}`;
  byId("gap").classList.toggle("error", gap > budget);
});
