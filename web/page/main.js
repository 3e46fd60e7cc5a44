// The buttons, the keys and the clock.
// @ts-check
import init, { Game } from "./build/wheelman_games.js";
import { CurveEditor } from "./curve.js";
import { Field } from "./field.js";

/** In seconds: one step of the physics, and the most that a slow frame catches up on. */
const STEP = 1 / 60;
const LONGEST_FRAME = 0.1;
const KEYS = { left: ["ArrowLeft", "KeyA"], right: ["ArrowRight", "KeyD"], up: ["ArrowUp", "KeyW"], down: ["ArrowDown", "KeyS"] };

/** @param {string} id */
const element = (id) => /** @type {HTMLCanvasElement} */ (document.getElementById(id));
/** @type {Set<string>} */
const held = new Set();
/** @param {string[]} codes */
const pressed = (codes) => Number(codes.some((code) => held.has(code)));

await init();
let game = new Game("race");
let [clock, owed] = [performance.now(), 0];
const field = new Field(element("field"), (x, z) => game.click(x, z));
const editor = new CurveEditor(element("curve"), (keys) => game.set_curve(keys));

/** @param {string} name */
function start(name) {
  game.free();
  game = new Game(name);
  game.set_curve(editor.numbers());
  field.paint = JSON.parse(game.paint());
  for (const button of document.querySelectorAll("button")) {
    button.setAttribute("aria-pressed", String(button.dataset.game === name));
  }
}

/** @param {number} now in milliseconds */
function animate(now) {
  owed += Math.min(Math.max(now - clock, 0) / 1000, LONGEST_FRAME);
  clock = now;
  for (; owed >= STEP; owed -= STEP) {
    game.step(pressed(KEYS.left) - pressed(KEYS.right), pressed(KEYS.up) - pressed(KEYS.down));
  }
  /** @type {import("./field.js").Frame} */
  const frame = JSON.parse(game.frame());
  field.draw(frame);
  editor.draw((x) => game.sample_curve(x), frame.cars);
  element("news").textContent = frame.news;
  element("hint").textContent = frame.autopilot ? "Arrows or WASD take the wheel" : "";
  requestAnimationFrame(animate);
}

for (const button of document.querySelectorAll("button")) {
  button.addEventListener("click", () => start(button.dataset.game ?? "race"));
}
addEventListener("keydown", (event) => held.add(event.code));
addEventListener("keyup", (event) => held.delete(event.code));
addEventListener("blur", () => held.clear());
addEventListener("error", (event) => (element("news").textContent = event.message));
start("race");
requestAnimationFrame(animate);
