// The sound that says "your turn".

import { kept } from "../shared/storage";

const [HERTZ, LOUDNESS, SECONDS] = [880, 0.15, 0.4];

export const isMuted = kept<boolean>("localStorage", "turnlog.muted");
let audio: AudioContext | undefined;

/** A browser lets a page make no sound until it has been touched. */
export function ring(): void {
  if (isMuted.read() || !navigator.userActivation?.hasBeenActive) return;
  audio ??= new AudioContext();
  const [tone, volume] = [new OscillatorNode(audio, { frequency: HERTZ }), new GainNode(audio)];
  volume.gain
    .setValueAtTime(LOUDNESS, audio.currentTime)
    .exponentialRampToValueAtTime(0.001, audio.currentTime + SECONDS);
  tone.connect(volume).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + SECONDS);
}
