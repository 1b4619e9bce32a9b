// Runs one check, away from the page's own thread. Go's glue comes before it in the worker's script.

import type { Evidence } from "./given";

declare class Go {
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
}
declare function turnlogCheck(evidence: Evidence): string;

self.onmessage = async ({ data }: MessageEvent<{ program: WebAssembly.Module; evidence: Evidence }>) => {
  try {
    const go = new Go();
    go.run(await WebAssembly.instantiate(data.program, go.importObject));
    postMessage(JSON.parse(turnlogCheck(data.evidence)));
  } catch (error) {
    postMessage({ crash: String(error) });
  }
};
