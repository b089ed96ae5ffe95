import type { Readable } from 'node:stream'

const NEWLINE = 10

/** Unlike `readline`, it bounds a line: a longer one is skipped, and `tooLong` is called in its place. */
export function readLines(
  stream: Readable,
  limit: number,
  line: (text: string) => void,
  tooLong: () => void,
): void {
  let pieces: Buffer[] = []
  let size = 0

  function keep(piece: Buffer): void {
    const wasShort = size <= limit
    size += piece.length
    if (size <= limit) pieces.push(piece)
    else if (wasShort) tooLong()
  }

  function flush(): void {
    const bytes = pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces)
    const text = size <= limit ? bytes.toString().trim() : ''
    pieces = []
    size = 0
    if (text) line(text)
  }

  stream.on('data', (chunk: Buffer) => {
    let start = 0
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      keep(chunk.subarray(start, end))
      flush()
      start = end + 1
    }
    if (start < chunk.length) keep(chunk.subarray(start))
  })
  stream.on('end', flush)
}
