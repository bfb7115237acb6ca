// Sends the microphone up in blocks, and plays the blocks that come back.

const BLOCK = Math.round(sampleRate / 50);
const BLOCKS_BEFORE_PLAYING = 3;
const MOST_BLOCKS = 15; // a longer queue is stale sound

registerProcessor(
  "exchange",
  class extends AudioWorkletProcessor {
    heard = new Int16Array(BLOCK);
    filled = 0;
    queue = [];
    played = 0;
    playing = false;

    constructor() {
      super();
      this.port.onmessage = ({ data }) => {
        this.queue.push(new Int16Array(data));
        if (this.queue.length > MOST_BLOCKS) this.queue = this.queue.slice(-BLOCKS_BEFORE_PLAYING);
        this.playing ||= this.queue.length >= BLOCKS_BEFORE_PLAYING;
      };
    }

    process([[input]], [[output]]) {
      for (let n = 0; n < output.length; n++) {
        this.heard[this.filled++] = 32767 * Math.max(-1, Math.min(1, input?.[n] ?? 0));
        if (this.filled === BLOCK) {
          this.port.postMessage(this.heard.slice().buffer);
          this.filled = 0;
        }
        if (!this.playing) continue;
        output[n] = this.queue[0][this.played++] / 32768;
        if (this.played === BLOCK) {
          this.queue.shift();
          this.played = 0;
          this.playing = this.queue.length > 0;
        }
      }
      return true;
    }
  },
);
