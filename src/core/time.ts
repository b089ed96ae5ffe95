/** The minutes in use, as written: `toISOString` costs as much as a hash. */
const minutes = new Map<number, string>()

/** RFC 3339, in UTC, to the millisecond. */
export function timeText(time: number): string {
  const minute = Math.floor(time / 60_000)
  let start = minutes.get(minute)
  if (start === undefined) {
    if (minutes.size >= 64) minutes.clear()
    start = new Date(minute * 60_000).toISOString().slice(0, -'00.000Z'.length)
    minutes.set(minute, start)
  }
  const rest = String(100_000 + Math.floor(time) - minute * 60_000)
  return `${start}${rest.slice(1, 3)}.${rest.slice(3)}Z`
}
