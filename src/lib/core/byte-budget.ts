/** Tracks the number of bytes in use against `limitBytes`, to apply backpressure. */
export class ByteBudget {
  private usedBytes = 0;
  private waiters: (() => void)[] = [];

  constructor(private readonly limitBytes: number) {}

  get isEmpty(): boolean {
    return this.usedBytes === 0;
  }

  /**
   * Adds `byteCount` immediately, even if the total exceeds `limitBytes`. Returns a function that releases the bytes.
   */
  add(byteCount: number): () => void {
    this.usedBytes += byteCount;
    return () => {
      this.usedBytes -= byteCount;
      for (const resumeWaiter of this.waiters.splice(0)) resumeWaiter();
    };
  }

  /** Waits until `byteCount` fits within `limitBytes` or no bytes are in use, then calls `add`. */
  async acquire(byteCount: number): Promise<() => void> {
    while (!this.isEmpty && this.usedBytes + byteCount > this.limitBytes)
      await new Promise<void>((resolve) => this.waiters.push(resolve));
    return this.add(byteCount);
  }
}
