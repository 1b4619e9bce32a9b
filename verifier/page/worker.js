
// Runs one check, away from the page's own thread.
onmessage = async ({ data: { program, given } }) => {
  try {
    const go = new Go();
    go.run(await WebAssembly.instantiate(program, go.importObject));
    postMessage(JSON.parse(turnlogCheck(given)));
  } catch (error) {
    postMessage({ error: `The check could not finish. The record may be too large for this browser. (${error})` });
  }
};
