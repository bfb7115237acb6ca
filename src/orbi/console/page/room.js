// The room behind the robot, and a map of it.

import { frame, radians, ring } from "./space.js";

const TILE = 50;
const PALETTES = [
  { floor: ["#e2d5c1", "#dbcdb7"], walls: ["#e4ece9", "#d9e3e0"], skirting: "#fff", map: "#ffffffd0", ink: "#0f766e" },
  { floor: ["#353b3e", "#30363a"], walls: ["#1f2c30", "#1a2629"], skirting: "#3c4a4f", map: "#111517c0", ink: "#5eead4" },
];

function drawThing(lens, { shape, colour, x, y, radius: r }) {
  const at = frame([x, y, 0]);
  const disc = (size, z) => ring((cos, sin) => at(size * cos, size * sin, z), 20);
  const shade = (light) => `#${light.slice(1).replace(/../g, (part) => Math.round(0.6 * parseInt(part, 16)).toString(16).padStart(2, "0"))}`;
  const solid = (points, light = colour) => lens.solid(points, light, shade(light));
  lens.shadow([x, y], shape === "plant" ? 0.5 * r : r);
  if (shape === "ball") lens.ball(at(0, 0, r), r, colour, shade(colour));
  if (shape === "cone") solid([...disc(0.9 * r, 0), at(0, 0, 2.5 * r)]);
  if (shape === "box") solid([0, 1.6 * r].flatMap((z) => ring((cos, sin) => at(r * (cos - sin) * 0.75, r * (cos + sin) * 0.75, z), 4)));
  if (shape === "plant") {
    const leaves = ring((cos, sin) => [cos, sin], 9).map(([cos, sin], n) => [cos * (0.5 + (n % 3) * 0.3), sin * (0.5 + (n % 3) * 0.3), 2.8 - (n % 3) * 0.5]);
    for (const [dx, dy, up] of leaves.toSorted((a, b) => lens.depth(at(...b)) - lens.depth(at(...a)))) {
      const waist = ring((cos, sin) => at(r * (0.55 * dx + 0.17 * cos), r * (0.55 * dy + 0.17 * sin), 0.66 * up * r), 6);
      solid([at(0, 0, 0.6 * r), ...waist, at(r * dx, r * dy, r * up)]);
    }
    solid([...disc(0.35 * r, 0), ...disc(0.5 * r, 0.75 * r)], "#b4714a");
  }
}

export function drawRoom(lens, room, place, dark) {
  const { context } = lens;
  const palette = PALETTES[Number(dark)];
  const half = room?.half_width ?? 250;
  context.fillStyle = palette.floor[0];
  context.fillRect(0, 0, context.canvas.width, context.canvas.height);
  for (let x = -half; x < half; x += TILE) {
    for (let y = -half + (((x + half) / TILE) % 2) * TILE; y < half; y += 2 * TILE) {
      lens.polygon([[x, y, 0], [x + TILE, y, 0], [x + TILE, y + TILE, 0], [x, y + TILE, 0]], palette.floor[1]);
    }
  }
  for (const side of [0, 1, 2, 3]) {
    const at = frame([0, 0, 0], 90 * side);
    if (lens.faces(at(half, 0, 0), at(-1, 0, 0)) < 0) continue;
    const wall = (top, fill) => lens.polygon([at(half, -half, 0), at(half, half, 0), at(half, half, top), at(half, -half, top)], fill);
    wall(400, palette.walls[side % 2]);
    wall(7, palette.skirting);
  }
  // Whatever would hide the robot is left out.
  const depth = ({ x, y }) => lens.depth([x, y, 0]);
  const behind = (room?.things ?? []).filter((thing) => depth(thing) > depth(place));
  for (const thing of behind.toSorted((a, b) => depth(b) - depth(a))) drawThing(lens, thing);
}

export function drawMap(context, room, place, dark) {
  const { width, height } = context.canvas;
  const palette = PALETTES[Number(dark)];
  const [side, half] = [Math.min(0.15 * width, 0.26 * height), room.half_width];
  const [scale, margin] = [side / 2 / half, 0.015 * width];
  const disc = (x, y, radius, fill, from = 0, to = 2 * Math.PI) => {
    context.beginPath();
    context.moveTo(x, y);
    context.arc(x, y, radius, from, to);
    Object.assign(context, { fillStyle: fill }).fill();
  };
  context.save();
  context.setTransform(0, -scale, -scale, 0, margin + side / 2, height - margin - side / 2);
  context.beginPath();
  context.roundRect(-half, -half, 2 * half, 2 * half, 40);
  Object.assign(context, { fillStyle: palette.map }).fill();
  context.clip();
  const facing = place.heading + place.yaw;
  disc(place.x, place.y, 150, `${palette.ink}30`, radians(facing - 30), radians(facing + 30));
  for (const thing of room.things) disc(thing.x, thing.y, thing.radius, thing.colour);
  disc(place.x, place.y, 20, palette.ink);
  context.restore();
}
