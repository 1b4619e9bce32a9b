// npm links a package that is installed by its path, and installs nothing in it. So it builds itself.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync("node_modules/typescript")) {
  execSync("npm ci --prefix . --include=dev --ignore-scripts", { stdio: "inherit" });
}
execSync("npm run --prefix . --silent build", { stdio: "inherit" });
