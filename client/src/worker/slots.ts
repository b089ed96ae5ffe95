/** Runs at most `count` tasks at a time, in order of arrival. */
export function slots(count: number): <T>(task: () => Promise<T>) => Promise<T> {
  const queue = new Set<() => void>()
  let free = count
  return async (task) => {
    if (free > 0) free--
    else await new Promise<void>((resolve) => queue.add(resolve))
    try {
      return await task()
    } finally {
      const [next] = queue
      if (next && queue.delete(next)) next()
      else free++
    }
  }
}
