/** Gives items back in order of time, whatever order they came in. A binary heap. */
export class Agenda<Item extends { at: number }> {
  readonly #heap: Item[] = []

  add(item: Item): void {
    let place = this.#heap.length
    while (place > 0) {
      const parent = this.#heap[(place - 1) >> 1] as Item
      if (parent.at <= item.at) break
      this.#heap[place] = parent
      place = (place - 1) >> 1
    }
    this.#heap[place] = item
  }

  /** Removes the earliest item, if it is due by `time`. */
  takeDue(time: number): Item | undefined {
    const heap = this.#heap
    const first = heap[0]
    if (!first || first.at > time) return undefined
    const last = heap.pop() as Item
    if (heap.length === 0) return first
    let place = 0
    for (let child = 1; child < heap.length; child = 2 * place + 1) {
      if (child + 1 < heap.length && (heap[child + 1] as Item).at < (heap[child] as Item).at) child++
      if ((heap[child] as Item).at >= last.at) break
      heap[place] = heap[child] as Item
      place = child
    }
    heap[place] = last
    return first
  }
}
