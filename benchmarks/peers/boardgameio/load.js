// node load.js PORT CALLERS MATCHES_EACH SECONDS
//
// It reads the moves of one match as a line of JSON, and opens its matches. Then it prints "ready",
// waits for a line, plays, and prints the result. Each caller plays its matches in turn, acting for
// both seats over one socket, so the server sends one update for each move.
const readline = require("node:readline");
const { io } = require("socket.io-client");

const [port, callers, matchesEach, seconds] = process.argv.slice(2).map(Number);

const next = (socket, event) => new Promise((resolve) => socket.once(event, (_, data) => resolve(data)));

async function openMatch() {
  const socket = io(`http://127.0.0.1:${port}/machi_koro`, { transports: ["websocket"], forceNew: true });
  const matchID = crypto.randomUUID();
  socket.emit("sync", matchID, "0", undefined, 2);
  await next(socket, "sync");
  return { socket, matchID };
}

async function play(matches, moves, deadline, latencies) {
  for (const { socket, matchID } of matches) {
    for (const [stateID, [seat, type, ...args]] of moves.entries()) {
      const began = performance.now();
      if (began > deadline) return;
      const playerID = String(seat - 1);
      socket.emit("update", { type: "MAKE_MOVE", payload: { type, args, playerID } }, stateID, matchID, playerID);
      const state = await next(socket, "update");
      if (state._stateID !== stateID + 1) throw new Error(`${type} was refused`);
      latencies.push(performance.now() - began);
    }
  }
}

async function main() {
  const lines = readline.createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  const moves = JSON.parse((await lines.next()).value);
  const plans = Array.from({ length: callers }, () => []);
  for (let n = 0; n < matchesEach; n++) {
    await Promise.all(plans.map(async (matches) => matches.push(await openMatch())));
  }
  console.log("ready");
  await lines.next();

  const latencies = [];
  const [began, cpu] = [performance.now(), process.cpuUsage()];
  await Promise.all(plans.map((matches) => play(matches, moves, began + seconds * 1000, latencies)));
  const { user, system } = process.cpuUsage(cpu);
  const result = { seconds: (performance.now() - began) / 1000, cpu: (user + system) / 1e6, latencies };
  process.stdout.write(`${JSON.stringify(result)}\n`, () => process.exit());
}

main();
