// Draws a game from above. +X is to the right, and +Z down the page.
// @ts-check

/** @typedef {[number, number]} Pair */
/** @typedef {{points: Pair[], width: number, colour: string}} Stroke */
/** @typedef {{at: Pair, nose: Pair, size: Pair, colour: string, brakes: boolean, siren: boolean, steering: number}} Car */
/** @typedef {{time: number, cars: Car[], camera: number[], blocks: number[][], marks: Stroke[], news: string, autopilot: boolean}} Frame */

/** A siren's light changes colour this many times a second. */
const FLASHES = 5;

export class Field {
  /** @type {Stroke[]} */
  paint = [];
  /** From metres to the page's pixels. */
  #view = new DOMMatrix();
  #pen;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(x: number, z: number) => void} onClick
   */
  constructor(canvas, onClick) {
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    canvas.addEventListener("click", (event) => {
      const at = this.#view.inverse().transformPoint({ x: event.offsetX, y: event.offsetY });
      onClick(at.x, at.y);
    });
  }

  /** @param {Frame} frame */
  draw({ time, cars, camera: [x, z, span], blocks, marks }) {
    const [pen, { clientWidth: width, clientHeight: height }] = [this.#pen, this.#pen.canvas];
    [pen.canvas.width, pen.canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    this.#view = new DOMMatrix().translate(width / 2, height / 2).scale(Math.min(width, 1.8 * height) / span).translate(-x, -z);
    pen.setTransform(new DOMMatrix().scale(devicePixelRatio).multiply(this.#view));
    pen.lineCap = pen.lineJoin = "round";
    this.paint.forEach((stroke) => this.#stroke(stroke));
    pen.fillStyle = "#23272e";
    blocks.forEach(([x0, z0, x1, z1]) => pen.fillRect(x0, z0, x1 - x0, z1 - z0));
    marks.forEach((stroke) => this.#stroke(stroke));
    cars.forEach((car) => this.#car(car, time));
  }

  /** @param {Stroke} stroke */
  #stroke({ points, width, colour }) {
    const pen = this.#pen;
    pen.beginPath();
    [pen.lineWidth, pen.strokeStyle, pen.fillStyle] = [width, colour, colour];
    if (points.length === 1) {
      pen.arc(...points[0], width / 2, 0, 2 * Math.PI);
      return pen.fill();
    }
    points.forEach((point) => pen.lineTo(...point));
    pen.stroke();
  }

  /**
   * @param {Car} car
   * @param {number} time in seconds
   */
  #car({ at, nose, size: [length, width], colour, brakes, siren }, time) {
    const pen = this.#pen;
    /** @type {(fill: string, from: number, to: number, across: number) => void} in shares of the car's size */
    const panel = (fill, from, to, across) => {
      pen.fillStyle = fill;
      pen.fillRect(from * length, -0.5 * across * width, (to - from) * length, across * width);
    };
    pen.save();
    pen.translate(...at);
    pen.rotate(Math.atan2(nose[1], nose[0]));
    panel(colour, -0.5, 0.5, 1);
    panel("#16181dc0", 0.08, 0.26, 0.8);
    if (brakes) panel("#ff2020", -0.56, -0.44, 1);
    if (siren) panel(Math.floor(FLASHES * time) % 2 ? "#ff2020" : "#2060ff", -0.25, 0.05, 1.1);
    pen.restore();
  }
}
