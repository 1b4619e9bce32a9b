// The sound that says "your turn", and its switch.

import { byId } from "../lib/dom.js";
import { kept } from "../lib/link.js";

const [HERTZ, LOUDNESS, SECONDS] = [880, 0.15, 0.4];

export class Bell {
  #switch = byId("sound");
  #audio;

  constructor() {
    const isMuted = kept("localStorage", "turnlog.muted");
    this.#switch.checked = !isMuted.read();
    this.#switch.onchange = () => isMuted.write(!this.#switch.checked);
  }

  // A browser lets a page make no sound until it has been touched.
  ring() {
    if (!this.#switch.checked || !navigator.userActivation?.hasBeenActive) return;
    const audio = (this.#audio ??= new AudioContext());
    const [tone, volume] = [new OscillatorNode(audio, { frequency: HERTZ }), new GainNode(audio)];
    volume.gain.setValueAtTime(LOUDNESS, audio.currentTime).exponentialRampToValueAtTime(0.001, audio.currentTime + SECONDS);
    tone.connect(volume).connect(audio.destination);
    tone.start();
    tone.stop(audio.currentTime + SECONDS);
  }
}
