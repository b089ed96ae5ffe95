export interface Slot<T> {
  row: T
  /** It left the list, and keeps its place only so that nothing moves. */
  gone: boolean
}

/** The latest rows in the places of those on screen: none leaves or moves, and new ones go to the end. */
export function holdPlaces<T extends { action_id: string }>(
  shown: readonly Slot<T>[],
  latest: readonly T[],
): Slot<T>[] {
  const arrivals = new Map(latest.map((row) => [row.action_id, row]))
  const kept = shown.map(({ row }) => {
    const fresh = arrivals.get(row.action_id)
    arrivals.delete(row.action_id)
    return { row: fresh ?? row, gone: fresh === undefined }
  })
  return [...kept, ...[...arrivals.values()].map((row) => ({ row, gone: false }))]
}
