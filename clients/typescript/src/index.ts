export * from "./common.js";
export { type ClientOptions, createClient } from "./node.js";
