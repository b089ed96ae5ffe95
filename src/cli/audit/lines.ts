import { createReadStream } from 'node:fs'
import { readdir, stat } from 'node:fs/promises'
import { join } from 'node:path'

/** A file, standard input, or the segments in an archive's folder, as batches of lines. Blank ones are left out. */
export async function* readLines(source: string): AsyncGenerator<string[]> {
  if (source === '-') return yield* linesIn(process.stdin)
  if (!(await stat(source)).isDirectory()) return yield* linesIn(createReadStream(source))
  const segments = (await readdir(source)).filter((name) => /^\d+\.jsonl$/.test(name)).sort()
  if (segments.length === 0)
    throw new Error(`${source} holds no segments. Name the archive's folder yesonce-ID.`)
  for (const name of segments) yield* linesIn(createReadStream(join(source, name)))
}

/** Not `readline`, which in newer versions of Node also ends a line at U+2028, and JSON may hold that. */
async function* linesIn(bytes: AsyncIterable<Buffer>): AsyncGenerator<string[]> {
  const decoder = new TextDecoder()
  const tidy = (lines: string[]): string[] =>
    lines.map((line) => line.trimEnd()).filter((line) => line !== '')
  let rest = ''
  for await (const chunk of bytes) {
    const lines = decoder.decode(chunk, { stream: true }).split('\n')
    lines[0] = rest + lines[0]
    rest = lines.pop() as string
    yield tidy(lines)
  }
  yield tidy([rest + decoder.decode()])
}
