// Just enough 3D for a canvas. Centimetres: x ahead, y to the left, z up.

const NEAREST = 20;

export const radians = (degrees) => (degrees * Math.PI) / 180;
export const plus = (a, b, times = 1) => a.map((value, n) => value + times * b[n]);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
const unit = (a) => a.map((value) => value / Math.hypot(...a));

// Returns a function from a part's own coordinates to the room's.
export function frame(origin, yaw = 0, pitch = 0, roll = 0) {
  const spin = (a, b, degrees) => {
    const [cos, sin] = [Math.cos(radians(degrees)), Math.sin(radians(degrees))];
    return [a * cos - b * sin, a * sin + b * cos];
  };
  return (x, y, z) => {
    [y, z] = spin(y, z, -roll);
    [x, z] = spin(x, z, pitch);
    [x, y] = spin(x, y, yaw);
    return plus(origin, [x, y, z]);
  };
}

export const ring = (point, steps = 32) =>
  Array.from({ length: steps }, (_, n) => point(Math.cos((2 * Math.PI * n) / steps), Math.sin((2 * Math.PI * n) / steps)));

function hull(points) {
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  const half = (list) => {
    const kept = [];
    const bends = ([ax, ay], [bx, by], [x, y]) => (bx - ax) * (y - ay) - (by - ay) * (x - ax) > 0;
    for (const point of list) {
      while (kept.length > 1 && !bends(kept.at(-2), kept.at(-1), point)) kept.pop();
      kept.push(point);
    }
    return kept.slice(0, -1);
  };
  return [...half(sorted), ...half(sorted.toReversed())];
}

export class Lens {
  constructor(context, eye, target, focal) {
    Object.assign(this, { context, eye, focal, ahead: unit(plus(target, eye, -1)) });
    this.right = unit(cross(this.ahead, [0, 0, 1]));
    this.up = cross(this.right, this.ahead);
  }

  depth(point) {
    return dot(plus(point, this.eye, -1), this.ahead);
  }

  faces(point, outward) {
    return dot(unit(plus(this.eye, point, -1)), unit(outward));
  }

  // Returns x, y, and pixels a centimetre.
  project(point) {
    const [offset, scale] = [plus(point, this.eye, -1), this.focal / this.depth(point)];
    const { width, height } = this.context.canvas;
    return [width / 2 + scale * dot(offset, this.right), height / 2 - scale * dot(offset, this.up), scale];
  }

  trace(flat) {
    this.context.beginPath();
    for (const [x, y] of flat) this.context.lineTo(x, y);
  }

  polygon(points, fill) {
    const visible = points.flatMap((point, n) => {
      const next = points[(n + 1) % points.length];
      const [here, there] = [point, next].map((one) => this.depth(one) - NEAREST);
      const crossing = plus(point, plus(next, point, -1), here / (here - there));
      return [...(here > 0 ? [point] : []), ...(here > 0 !== there > 0 ? [crossing] : [])];
    });
    this.trace(visible.map((point) => this.project(point)));
    this.context.fillStyle = fill;
    this.context.fill();
  }

  // Draws the convex shape around the points, lit from the upper left.
  solid(points, light, shade) {
    const outline = hull(points.map((point) => this.project(point)));
    const [xs, ys] = [0, 1].map((axis) => outline.map((point) => point[axis]));
    const [left, top] = [Math.min(...xs), Math.min(...ys)];
    const [width, height] = [Math.max(...xs) - left, Math.max(...ys) - top];
    this.trace(outline);
    this.#light(left + 0.35 * width, top + 0.25 * height, 0.85 * Math.max(width, height), light, shade);
  }

  ball(centre, radius, light, shade) {
    const [x, y, scale] = this.project(centre);
    const size = radius * scale;
    this.context.beginPath();
    this.context.arc(x, y, size, 0, 2 * Math.PI);
    this.#light(x - 0.35 * size, y - 0.45 * size, 1.65 * size, light, shade);
  }

  line(from, to, thickness, colour) {
    this.trace([this.project(from), this.project(to)]);
    Object.assign(this.context, { strokeStyle: colour, lineWidth: thickness * this.project(from)[2], lineCap: "round" }).stroke();
  }

  shadow([x, y], radius) {
    for (const share of [1.25, 1.15, 1.05, 0.95, 0.8]) {
      this.polygon(ring((cos, sin) => [x + share * radius * cos, y + share * radius * sin, 0]), "#0000000f");
    }
  }

  #light(x, y, reach, light, shade) {
    const gradient = this.context.createRadialGradient(x, y, 0, x, y, reach);
    gradient.addColorStop(0.2, light);
    gradient.addColorStop(1, shade);
    this.context.fillStyle = gradient;
    this.context.fill();
  }
}
