/** Below this length a value is found only as a whole word, or `12` would be cut out of every date. */
const SHORT = 6
const WORD = /[\p{L}\p{N}]/u

export interface Echo {
  start: number
  end: number
  /** Which of the values it is. */
  index: number
}

/** An account number comes back in another case, or in groups, so those differences are ignored. */
function fold(code: number): number | undefined {
  if (code === 0x20 || code === 0x2d || code === 0x2b || code === 0xa0) return undefined
  return code >= 0x41 && code <= 0x5a ? code + 0x20 : code
}

/**
 * Finds many values in a text at once (Aho-Corasick). An agent chooses both the values and the text, so
 * the time must be linear in each. Echoes that overlap come back as one.
 */
export function echoFinder(values: readonly string[]): (text: string) => Echo[] {
  const edges = new Map<number, number>()
  const edge = (state: number, code: number): number | undefined => edges.get(state * 0x10000 + code)
  const depth = [0]
  const fallback = [0]
  const valueAt = new Map<number, number>()
  /** The longest value that ends in each state, as a state; 0 for none. */
  const found = [0]
  const step = (from: number, code: number): number => {
    for (let state = from; ; state = fallback[state] as number) {
      const next = edge(state, code)
      if (next !== undefined || state === 0) return next ?? 0
    }
  }

  // All values grow one character at a time, so that each state's fallback exists before it does.
  let growing = values.map((value, index) => ({ value, index, at: 0, state: 0 }))
  while (growing.length > 0) {
    const firstNew = depth.length
    growing = growing.filter((item) => {
      const code = nextCode(item)
      if (code === undefined) return false
      let next = edge(item.state, code)
      if (next === undefined) {
        next = depth.length
        fallback.push(item.state === 0 ? 0 : step(fallback[item.state] as number, code))
        depth.push((depth[item.state] as number) + 1)
        edges.set(item.state * 0x10000 + code, next)
      }
      item.state = next
      if (nextCode({ value: item.value, at: item.at }) === undefined && !valueAt.has(next)) {
        valueAt.set(next, item.index)
      }
      return true
    })
    for (let state = firstNew; state < depth.length; state++) {
      found.push(valueAt.has(state) ? state : (found[fallback[state] as number] as number))
    }
  }

  return (text) => {
    const echoes: Echo[] = []
    const offsets: number[] = []
    let state = 0
    for (let at = 0; at < text.length; at++) {
      const code = fold(text.charCodeAt(at))
      if (code === undefined) continue
      state = step(state, code)
      if (state === 0) offsets.length = 0
      else offsets.push(at)
      for (let hit = found[state] as number; hit !== 0; hit = found[fallback[hit] as number] as number) {
        const length = depth[hit] as number
        let start = offsets[offsets.length - length] as number
        if (length < SHORT && (WORD.test(text[start - 1] ?? '') || WORD.test(text[at + 1] ?? ''))) continue
        while ((echoes.at(-1)?.end ?? 0) > start) start = Math.min(start, (echoes.pop() as Echo).start)
        echoes.push({ start, end: at + 1, index: valueAt.get(hit) as number })
        break
      }
    }
    return echoes
  }
}

function nextCode(cursor: { value: string; at: number }): number | undefined {
  while (cursor.at < cursor.value.length) {
    const code = fold(cursor.value.charCodeAt(cursor.at++))
    if (code !== undefined) return code
  }
  return undefined
}
