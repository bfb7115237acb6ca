// Lends this browser's microphone and speaker, or its webcam, to the robot.

import { byId } from "./dom.js";
import { emit, on, openSocket } from "./link.js";

let muted = false;
on("status", ({ switches }) => (muted = switches?.muted ?? muted));

const socketOpened = (socket) => new Promise((resolve, reject) => Object.assign(socket, { onopen: resolve, onerror: () => reject(new Error("no connection")) }));

// `start` gets a list on which to put whatever has to be undone, and returns its socket.
function lendOnPress(button, what, start) {
  let undo = [];
  const stop = () => {
    for (const step of undo.splice(0)) step();
    button.ariaPressed = false;
  };
  button.onclick = async () => {
    if (button.ariaPressed === "true") return stop();
    button.disabled = true;
    try {
      const socket = await start((undo = []));
      socket.onclose = stop;
      undo.push(() => Object.assign(socket, { onclose: null }).close());
      button.ariaPressed = true;
    } catch (error) {
      stop();
      emit({ event: "error", message: `The browser gave no ${what} (${error.message}). Allow it in the address bar.` });
    }
    button.disabled = false;
  };
}

async function capture(constraints, undo) {
  const stream = await navigator.mediaDevices.getUserMedia(constraints);
  undo.push(() => stream.getTracks().forEach((track) => track.stop()));
  return stream;
}

lendOnPress(byId("lend-sound"), "microphone", async (undo) => {
  const context = new AudioContext({ latencyHint: "interactive" });
  undo.push(() => context.close());
  // Levelling would hide how loudly a person spoke, and how their voice fades.
  const stream = await capture({ audio: { echoCancellation: true, autoGainControl: false, noiseSuppression: false } }, undo);
  await context.audioWorklet.addModule("sound-worklet.js");
  const socket = Object.assign(openSocket(`sound?rate=${context.sampleRate}`), { binaryType: "arraybuffer" });
  await socketOpened(socket);
  const node = new AudioWorkletNode(context, "exchange", { channelCount: 1, channelCountMode: "explicit" });
  node.port.onmessage = ({ data }) => socket.readyState === WebSocket.OPEN && socket.send(muted ? new ArrayBuffer(data.byteLength) : data);
  socket.onmessage = ({ data }) => node.port.postMessage(data, [data]);
  context.createMediaStreamSource(stream).connect(node).connect(context.destination);
  return socket;
});

lendOnPress(byId("lend-camera"), "webcam", async (undo) => {
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  video.srcObject = await capture({ video: { width: { ideal: 768 } } }, undo);
  await video.play();
  const socket = openSocket("webcam");
  socket.onmessage = async () => {
    const canvas = new OffscreenCanvas(768, Math.round((768 * video.videoHeight) / video.videoWidth));
    canvas.getContext("2d").drawImage(video, 0, 0, canvas.width, canvas.height);
    socket.send(await canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 }));
  };
  await socketOpened(socket);
  return socket;
});

on("status", ({ camera }) => camera !== undefined && (byId("lend-camera").hidden = !camera));
