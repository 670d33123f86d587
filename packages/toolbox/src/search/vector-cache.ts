import { createHash } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";

/**
 * Vectors of length one, in a file for each model and text. The cache only saves work, so a file
 * that cannot be read is a miss, and one that cannot be written is skipped.
 */
export class VectorCache {
  constructor(
    private readonly dir: string,
    private readonly model: string,
    private readonly dimensions: number,
  ) {}

  async get(text: string): Promise<Float32Array | undefined> {
    const bytes = await readFile(this.#fileFor(text)).catch(() => undefined);
    if (bytes?.length !== this.dimensions * Float32Array.BYTES_PER_ELEMENT) return undefined;
    const vector = new Float32Array(Uint8Array.from(bytes).buffer);
    // A damaged or half-written file no longer has length one.
    return Math.abs(dot(vector, vector) - 1) < 1e-3 ? vector : undefined;
  }

  async set(text: string, vector: Float32Array): Promise<void> {
    await mkdir(this.dir, { recursive: true })
      .then(() => writeFile(this.#fileFor(text), vector))
      .catch(() => undefined);
  }

  #fileFor(text: string): string {
    const key = JSON.stringify([this.model, text]);
    return join(this.dir, `${createHash("sha256").update(key).digest("hex")}.f32`);
  }
}

export function dot(a: Float32Array, b: Float32Array): number {
  return a.reduce((sum, value, i) => sum + value * (b[i] as number), 0);
}
