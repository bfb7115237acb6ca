// The robot, drawn from its joints.

import { drawFace } from "./face.js";
import { frame, plus, radians, ring } from "./space.js";

const SHELL = ["#ffffff", "#b4bfc6"];
const TRIM = ["#19b5a5", "#0b5d57"];
const RUBBER = ["#48525a", "#1b2024"];
const TRUNK = Array.from({ length: 15 }, (_, n) => radians(10 * n - 65)).map((up) => [11.6 * Math.cos(up) ** 0.7, 10 + 9.3 * Math.sin(up)]);
const HEAD = { depth: 10, width: 13.5, height: 10.5 };
const HEAD_POINTS = ring((cos, sin) => [cos, sin], 36).flatMap(([y, z]) => {
  // A rounded box, as a stack of rounded squares.
  const square = (value) => Math.sign(value) * Math.abs(value) ** 0.62;
  return [[1, 0.86], [0.85, 0.95], [0.5, 1], [-0.3, 1], [-0.7, 0.88], [-1, 0.6]].map(([x, size]) => [
    HEAD.depth * x,
    HEAD.width * size * square(y),
    HEAD.height * size * square(z),
  ]);
});

function drawWheel(lens, base, side) {
  const disc = (y, radius) => ring((cos, sin) => base(radius * cos, side * y, 5.5 + radius * sin));
  lens.solid([...disc(10.5, 5.5), ...disc(14, 5.5)], ...RUBBER);
  if (lens.faces(base(0, side * 14, 5.5), plus(base(0, side, 0), base(0, 0, 0), -1)) > 0) lens.solid(disc(14.1, 2.8), ...TRIM);
}

function drawTrunk(lens, trunk) {
  const disc = ([radius, z]) => ring((cos, sin) => trunk(radius * cos, radius * sin, z));
  lens.solid(TRUNK.flatMap(disc), ...SHELL);
  const outward = plus(trunk(1, 0, 0), trunk(0, 0, 0), -1);
  if (lens.faces(trunk(11.4, 0, 11), outward) > 0.15) lens.solid(ring((cos, sin) => trunk(11.5, 1.7 * cos, 11 + 1.7 * sin)), ...TRIM);
}

function drawAntenna(lens, head, side, degrees) {
  const [y, z] = [side * 6.5, HEAD.height - 0.8];
  const tip = head(-1, y + side * 9.5 * Math.sin(radians(degrees)), z + 9.5 * Math.cos(radians(degrees)));
  lens.line(head(-1, y, z), tip, 0.6, "#7b878f");
  lens.ball(tip, 1.5, ...TRIM);
}

export function drawRobot(lens, joints, face) {
  const place = [joints.x, joints.y, 0];
  const base = frame(place, joints.heading);
  const head = frame(plus(place, [0, 0, 30.5 + joints.lift / 10]), joints.heading + joints.yaw, joints.pitch, joints.roll);
  const [far, near] = [1, -1].toSorted((a, b) => lens.depth(base(0, b, 0)) - lens.depth(base(0, a, 0)));
  lens.shadow(place, 14);
  if (face.wheels) drawWheel(lens, base, far);
  drawTrunk(lens, frame(place, joints.heading + joints.body_yaw));
  if (face.wheels) drawWheel(lens, base, near);
  lens.line(base(0, 0, 20), head(0, 0, -6), 4.6, RUBBER[0]);
  drawAntenna(lens, head, 1, joints.left_antenna);
  drawAntenna(lens, head, -1, joints.right_antenna);
  lens.solid(HEAD_POINTS.map((point) => head(...point)), ...SHELL);

  const centre = head(HEAD.depth, 0, 0);
  if (lens.faces(centre, plus(centre, head(0, 0, 0), -1)) < 0.08) return;
  // The face is drawn in millimetres, on the plane of the screen.
  const [[x, y], [rightX, rightY], [downX, downY]] = [centre, head(HEAD.depth, 0.1, 0), head(HEAD.depth, 0, -0.1)].map((point) => lens.project(point));
  lens.context.save();
  lens.context.setTransform(rightX - x, rightY - y, downX - x, downY - y, x, y);
  drawFace(lens.context, face);
  lens.context.restore();
}
