// Everything from the robot goes on the page through these, as text and never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function tell(line, text, isError = false) {
  line.textContent = text;
  line.classList.toggle("error", isError);
}

// One stop for the Tab key, and the arrow keys within.
export function arrowKeys(group, moved = () => {}) {
  group.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    const items = [...group.children];
    const next = items.at((items.indexOf(event.target) + step) % items.length);
    for (const item of items) item.tabIndex = item === next ? 0 : -1;
    next.focus();
    moved(next);
  });
}
