// The steering curve, with keys to drag and a dot for what each driver is asking of it.
// @ts-check

/** In pixels: round the graph, and how near a key can be picked up. */
const MARGIN = 10;
const REACH = 14;
const SAMPLES = 50;

export class CurveEditor {
  /** The angle that is wanted as a share of the lock, and the steering input. */
  #keys = [0, 0.15, 0.5, 1].map((share) => [share, share]);
  #pen;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(keys: Float32Array) => void} onChange
   */
  constructor(canvas, onChange) {
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    let dragged = -1;
    canvas.addEventListener("pointerdown", ({ offsetX, offsetY, pointerId }) => {
      const distances = this.#keys.map(([x, y]) => this.#pixel(x, y)).map(([x, y]) => Math.hypot(x - offsetX, y - offsetY));
      dragged = distances.findIndex((distance, index) => index > 0 && distance < REACH);
      canvas.setPointerCapture(pointerId);
    });
    canvas.addEventListener("pointerup", () => (dragged = -1));
    canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
      if (dragged < 0) return;
      const [[left, bottom], [right, top]] = [this.#pixel(0, 0), this.#pixel(1, 1)];
      const [least, most] = [this.#keys[dragged - 1][0] + 0.02, (this.#keys[dragged + 1]?.[0] ?? 1.02) - 0.02];
      const [x, y] = [(offsetX - left) / (right - left), (offsetY - bottom) / (top - bottom)];
      this.#keys[dragged] = [Math.min(Math.max(x, least), most), Math.min(Math.max(y, 0), 1)];
      onChange(this.numbers());
    });
  }

  numbers() {
    return new Float32Array(this.#keys.flat());
  }

  /** @type {(x: number, y: number) => [number, number]} */
  #pixel = (x, y) => {
    const { width, height } = this.#pen.canvas;
    return [MARGIN + x * (width - 2 * MARGIN), height - MARGIN - y * (height - 2 * MARGIN)];
  };

  /**
   * @param {(x: number) => number} sample
   * @param {import("./field.js").Car[]} cars
   */
  draw(sample, cars) {
    const [pen, { width, height }] = [this.#pen, this.#pen.canvas];
    /** @type {(x: number, y: number, radius: number, colour: string) => void} */
    const dot = (x, y, radius, colour) => {
      pen.beginPath();
      pen.arc(...this.#pixel(x, y), radius, 0, 2 * Math.PI);
      pen.fillStyle = colour;
      pen.fill();
    };
    pen.reset();
    pen.strokeStyle = "#4a4f57";
    pen.strokeRect(MARGIN, MARGIN, width - 2 * MARGIN, height - 2 * MARGIN);
    for (let step = 0; step <= SAMPLES; step++) pen.lineTo(...this.#pixel(step / SAMPLES, sample(step / SAMPLES)));
    [pen.strokeStyle, pen.lineWidth] = ["#f4f4f5", 2];
    pen.stroke();
    cars.forEach(({ steering, colour }) => dot(Math.min(steering, 1), sample(steering), 3, colour));
    this.#keys.slice(1).forEach(([x, y]) => dot(x, y, 6, "#3e8bff"));
  }
}
