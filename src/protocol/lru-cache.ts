/** A cache that evicts the least recently used value when it holds more than `capacity` values. */
export class LruCache<Value> {
  private readonly values = new Map<string, Value>();

  constructor(private readonly capacity: number) {}

  get(key: string): Value | undefined {
    const value = this.values.get(key);
    return value === undefined ? undefined : this.set(key, value);
  }

  /** Returns the value of `key`. If there is none, stores and returns the result of `computeValue`. */
  getOrCompute(key: string, computeValue: () => Value): Value {
    const cachedValue = this.get(key);
    return cachedValue === undefined ? this.set(key, computeValue()) : cachedValue;
  }

  set(key: string, value: Value): Value {
    this.values.delete(key);
    const [oldestKey] = this.values.set(key, value).keys();
    if (oldestKey !== undefined && this.values.size > this.capacity) this.values.delete(oldestKey);
    return value;
  }

  delete(key: string): void {
    this.values.delete(key);
  }
}
