// The robot's screen: 216 by 156 millimetres, around the origin.

const GLOW = "#6ff5e0";
// An eye's size, how far its lids have closed, and how its upper lid slants.
const OPEN = { width: 19, height: 27, top: 0, bottom: 0, slant: 0, uneven: 0 };
const SMILING = { width: 23, bottom: 0.55 };
const MOODS = {
  happy: SMILING, laughing: { ...SMILING, bottom: 0.7 }, affection: SMILING, greeting: SMILING, yes: SMILING,
  "jazz-hands": SMILING, relieved: { top: 0.3, bottom: 0.45 }, proud: { top: 0.25, bottom: 0.4 },
  excited: { width: 25, height: 34, bottom: 0.3 }, surprised: { width: 27, height: 35 },
  curious: { height: 29, uneven: 0.2 }, confused: { top: 0.15, uneven: -0.25 },
  sad: { top: 0.4, slant: 0.5 }, worried: { top: 0.22, slant: 0.5 }, embarrassed: { top: 0.3, bottom: 0.3, slant: 0.3 },
  scared: { width: 14, height: 20, top: 0.1, slant: 0.4 }, frustrated: { top: 0.35, slant: -0.5 }, no: { top: 0.4 },
  asleep: { width: 23, top: 0.86 },
  listening: { width: 21, height: 31 }, thinking: { top: 0.2, uneven: 0.1 },
};
const eye = { ...OPEN };

function drawEyes(context, { text, state, now }, dark) {
  const goal = { ...OPEN, ...(MOODS[text] ?? MOODS[state]) };
  for (const part in eye) eye[part] += 0.3 * (goal[part] - eye[part]);
  const blink = text ? 1 : Math.min(1, 0.08 + Math.abs((now % 4300) - 4200) / 90);
  for (const side of [-1, 1]) {
    const height = eye.height * blink * (1 + side * eye.uneven);
    context.save();
    context.translate(side * 42, 0);
    context.beginPath();
    context.roundRect(-eye.width, -height, 2 * eye.width, 2 * height, eye.width);
    Object.assign(context, { fillStyle: GLOW }).fill();
    context.beginPath();
    context.ellipse(0, height * (2.05 - 2 * eye.bottom), 1.25 * eye.width, height, 0, 0, 2 * Math.PI);
    Object.assign(context, { fillStyle: dark }).fill();
    context.rotate(side * eye.slant);
    if (eye.top > 0.02) context.fillRect(-38, height * (2 * eye.top - 1) - 70, 76, 70);
    context.restore();
  }
}

export function drawFace(context, face) {
  const dark = "#10191d";
  context.beginPath();
  context.roundRect(-108, -78, 216, 156, 52);
  Object.assign(context, { fillStyle: dark, textAlign: "center", textBaseline: "middle" }).fill();
  context.clip();
  if (face.kind === "picture" && face.picture.naturalWidth) {
    const { naturalWidth: width, naturalHeight: height } = face.picture;
    const scale = Math.min(216 / width, 156 / height);
    context.drawImage(face.picture, (-scale * width) / 2, (-scale * height) / 2, scale * width, scale * height);
  } else if (face.kind === "text" || face.kind === "emoji") {
    const lines = face.text.split("\n");
    const longest = Math.max(...lines.map((line) => line.length));
    const size = face.kind === "emoji" ? 100 : Math.min(60, 300 / longest, 105 / lines.length);
    Object.assign(context, { fillStyle: GLOW, font: `600 ${size}px ui-monospace, monospace` });
    lines.forEach((line, n) => context.fillText(line, 0, 1.15 * size * (n - (lines.length - 1) / 2) + 0.05 * size));
  } else {
    drawEyes(context, face, dark);
  }
}
