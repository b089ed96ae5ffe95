const MOST_GROUPS = 500
const OTHERS = '(others)'

/** Values by name, made on first use. Agents choose tool names, so past a bound the rest share one group. */
export class Groups<Value> extends Map<string, Value> {
  readonly #make: (name: string) => Value
  readonly #most: number

  constructor(make: (name: string) => Value, most = MOST_GROUPS) {
    super()
    this.#make = make
    this.#most = most
  }

  of(name: string): Value {
    const key = this.size < this.#most || this.has(name) ? name : OTHERS
    let value = this.get(key)
    if (value === undefined) {
      value = this.#make(key)
      this.set(key, value)
    }
    return value
  }

  /** By name. */
  list<View>(view: (value: Value, name: string) => View): View[] {
    return [...this].sort(([a], [b]) => (a < b ? -1 : 1)).map(([name, value]) => view(value, name))
  }
}
