// The settings form. Orbi applies a change, and saves it only if the robot starts with it.

import { byId, element, tell } from "./dom.js";
import { ask } from "./link.js";

const form = byId("settings");
const fields = [...form.querySelectorAll("[name]")];
const valueOf = (field) => ({ checkbox: field.checked, range: Math.round(100 * field.value) / 100 })[field.type] ?? field.value.trim();

function fill(choices) {
  for (const field of fields) {
    const { value, options } = choices[field.name];
    if (options) field.replaceChildren(...options.map((one) => element("option", { value: one }, one || "The system's")));
    field[field.type === "checkbox" ? "checked" : "value"] = value;
  }
}

export async function showSettings() {
  tell(byId("saved"), "");
  await ask("settings").then(fill, (error) => tell(byId("saved"), error.message, true));
}

form.onsubmit = async (event) => {
  event.preventDefault();
  tell(byId("saved"), "Applying…");
  try {
    fill(await ask("settings", Object.fromEntries(fields.map((field) => [field.name, valueOf(field)]))));
    tell(byId("saved"), "Saved.");
  } catch (error) {
    tell(byId("saved"), error.message, true);
  }
};
