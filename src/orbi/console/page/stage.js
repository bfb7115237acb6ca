// Keeps the picture of the robot, and its camera view, in step with the robot.

import { byId } from "./dom.js";
import { command, on } from "./link.js";
import { drawRobot } from "./robot.js";
import { drawMap, drawRoom } from "./room.js";
import { Lens, radians } from "./space.js";

const canvas = byId("scene");
const context = canvas.getContext("2d");
const dark = matchMedia("(prefers-color-scheme: dark)");
const screenPicture = new Image();
const turned = (from, to) => ((((to - from) % 360) + 540) % 360) - 180;
const shown = { x: 0, y: 0, heading: 0, yaw: 0, pitch: 0, roll: 0, lift: 0, body_yaw: 0, left_antenna: 10, right_antenna: 10 };
let latest = { screen: { kind: "eye", text: "asleep" } };
let status = {};
let orbit = 0;
let drawnAt = 0;
let viewed = { at: 0 };

function draw(now) {
  requestAnimationFrame(draw);
  const seconds = (now - drawnAt) / 1000;
  if (seconds < 1 / 40) return; // the robot's own work needs the processor more
  drawnAt = now;
  const ease = 1 - Math.exp(-seconds / 0.035);
  for (const joint in shown) {
    const goal = latest[joint] ?? shown[joint];
    shown[joint] += ease * (joint === "heading" ? turned(shown[joint], goal) : goal - shown[joint]);
  }
  // The viewpoint trails a turn, so that the turn shows.
  orbit += turned(orbit, shown.heading) * (1 - Math.exp(-seconds / 1.2));
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * Math.min(devicePixelRatio, 2)));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const angle = radians(orbit - 21);
  const eye = [shown.x + 100 * Math.cos(angle), shown.y + 100 * Math.sin(angle), 43];
  const lens = new Lens(context, eye, [shown.x, shown.y, 25.5], Math.min(1.35 * height, 1.7 * width));
  drawRoom(lens, status.room, shown, dark.matches);
  drawRobot(lens, shown, { ...latest.screen, picture: screenPicture, state: status.state, wheels: Boolean(status.room), now });
  if (status.room) drawMap(context, status.room, shown, dark.matches);
}

function refreshView(always = false) {
  const [x, y, facing, pitch] = [latest.x, latest.y, latest.heading + latest.yaw, latest.pitch];
  const moved = Math.max(Math.hypot(x - viewed.x, y - viewed.y), Math.abs(turned(facing, viewed.facing)), Math.abs(pitch - viewed.pitch));
  const due = status.camera === "simulated" && status.state !== "thinking" && !(moved < 8) && Date.now() - viewed.at > 300;
  if (!status.camera || !(due || always)) return;
  viewed = { x, y, facing, pitch, at: Date.now() };
  byId("view-picture").src = `/api/view?${viewed.at}`;
  byId("view-caption").textContent = status.camera === "real" ? "Its last look" : "Its view";
}

const watch = () => command({ do: "watch", on: !document.hidden });
on("hello", watch);
document.addEventListener("visibilitychange", watch);
on("status", (fresh) => {
  const before = status.camera;
  status = { ...status, ...fresh };
  if (status.camera !== before) refreshView(true);
});
on("tool", ({ name }) => name === "see" && refreshView(true));
on("scene", (scene) => {
  const screen = scene.screen ?? { kind: "eye", text: "" };
  if (screen.kind === "picture" && screen.sum !== latest.screen.sum) screenPicture.src = `/api/screen?${screen.sum}`;
  latest = { ...scene, screen };
  const showing = { eye: `its eyes ${screen.text}`, picture: "a picture" }[screen.kind] ?? screen.text;
  canvas.ariaLabel = `The robot, showing ${showing}`.trim();
  refreshView();
});
byId("view-picture").onload = () => (byId("view").hidden = false);
byId("view-picture").onerror = () => (byId("view").hidden = true);
requestAnimationFrame(draw);
