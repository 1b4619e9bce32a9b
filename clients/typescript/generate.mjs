// Writes src/gen from the checkout's public protos. `npm run generate` puts buf on the path.
import { execSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { basename } from "node:path";

const staged = "build/protos";
rmSync(staged, { recursive: true, force: true });
cpSync("../../protos", staged, { recursive: true, filter: (path) => basename(path) !== "storage" });
execSync(`buf generate ${staged}`, { stdio: "inherit" });
