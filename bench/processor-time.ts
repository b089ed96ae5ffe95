/** The milliseconds of processor time that `work` takes, and the most of them in one turn of the event loop. */
export async function processorTime(
  work: () => Promise<unknown>,
): Promise<{ total: number; longestTurn: number }> {
  const used = (): number => {
    const { user, system } = process.cpuUsage()
    return (user + system) / 1000
  }
  const start = used()
  let last = start
  let longestTurn = 0
  const noteTurn = (): void => {
    const now = used()
    longestTurn = Math.max(longestTurn, now - last)
    last = now
  }
  let watcher = setImmediate(function watch(): void {
    noteTurn()
    watcher = setImmediate(watch)
  })
  await work()
  clearImmediate(watcher)
  noteTurn()
  return { total: last - start, longestTurn }
}
