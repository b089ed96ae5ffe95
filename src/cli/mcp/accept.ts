import { structuredPatch } from 'diff'
import type { JsonObject } from '../../contract/json.ts'
import { canonical } from '../../core/hash.ts'
import { acceptServer, reviewServer, type ToolChange } from '../../gateway/mcp/pins.ts'
import { print, withRecords } from '../common.ts'
import { ask } from '../inbox/prompt.ts'
import { inertJson, line } from '../inbox/text.ts'
import type { AcceptOptions } from './commands.ts'

/** With sorted keys, so that only real changes show, and with hidden characters as escapes. */
function linesOf(descriptor: JsonObject | undefined): string {
  return descriptor ? `${inertJson(JSON.stringify(JSON.parse(canonical(descriptor)), null, 2))}\n` : ''
}

function diffOf({ tool, pinned, offered }: ToolChange): string {
  const what = pinned ? (offered ? 'changed' : 'removed') : 'new'
  const { hunks } = structuredPatch('', '', linesOf(pinned), linesOf(offered))
  return `${line(tool)} (${what})\n${hunks.map(({ lines }) => lines.join('\n')).join('\n ...\n')}\n`
}

async function agrees(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await ask(question, process.stdout)).trim())
}

export function runAccept(server: string, options: AcceptOptions): Promise<void> {
  return withRecords(options, async (records) => {
    const review = await reviewServer(records, server)
    const { length } = review.changes
    if (length === 0) return print(`The tools of ${server} are as they were pinned.`)
    for (const change of review.changes) await print(diffOf(change))
    if (options.dryRun) return print('Nothing was accepted.')
    if (process.stdin.isTTY && !options.yes && !(await agrees('Accept these definitions? [y/N] '))) {
      throw new Error('Nothing was accepted.')
    }
    await acceptServer(records, server, review)
    await print(
      `Accepted ${length} ${length === 1 ? 'change' : 'changes'}. The tools of ${server} follow the policy again.`,
    )
  })
}
