// Prints the hash of one game's run in WebAssembly: node lockstep.mjs GAME SECONDS
// @ts-check
import { readFileSync } from "node:fs";
import { initSync, lockstep } from "../../page/build/wheelman_games.js";

initSync({ module: readFileSync(new URL("../../page/build/wheelman_games_bg.wasm", import.meta.url)) });
/** @type {bigint} */
const hash = lockstep(process.argv[2], Number(process.argv[3]));
console.log(hash.toString());
