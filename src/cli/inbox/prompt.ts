import { once } from 'node:events'
import { createInterface } from 'node:readline/promises'

/** One line from the terminal. It is empty after Ctrl-D or Ctrl-C, so that neither can be a yes. */
export async function ask(question: string, output: NodeJS.WriteStream): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output })
  // Both close the terminal, and the question then rejects or never settles.
  const closed = once(terminal, 'close').then(() => '')
  const answer = await Promise.race([terminal.question(question).catch(() => ''), closed])
  terminal.close()
  return answer
}
