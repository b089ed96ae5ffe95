/** Of a longer untrusted source, a card first shows only the marked passages. */
export const LONGEST_OPEN = 2000
const AROUND = 160
const MOST_PASSAGES = 10

interface Range {
  start: number
  end: number
}

/** The text around each mark, and where the mark stands in that. */
export function passagesOf(text: string, marks: readonly Range[]): { text: string; mark: Range }[] {
  return marks.slice(0, MOST_PASSAGES).map((mark) => {
    const from = Math.max(0, mark.start - AROUND)
    const start = mark.start - from + 1
    return {
      text: `…${text.slice(from, mark.end + AROUND).toWellFormed()}…`,
      mark: { start, end: start + mark.end - mark.start },
    }
  })
}
