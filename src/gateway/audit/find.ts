import { unescape as percentDecode } from 'node:querystring'
import { leavesOf } from '../../audit/redact.ts'
import { YesonceError } from '../../contract/errors.ts'
import type { Json } from '../../contract/json.ts'
import type { Action } from '../../core/action.ts'
import { valueAt } from '../../core/paths.ts'
import type { Run } from '../../core/run.ts'
import { entryPages, stretchOf } from '../../store/audit/entries.ts'
import { everyAction, everyRun } from '../../store/audit/erase.ts'
import type { Store } from '../../store/store.ts'
import type { RunName, Targets } from './erase.ts'

export interface Search {
  value: string
  /** Only the argument at this dotted path. */
  argument?: string | undefined
  /** Not only as an argument, but as whole words in any content. */
  anywhere?: boolean | undefined
}

const folded = (text: string): string => text.normalize('NFC').trim().toLowerCase()

/** What holds a value, in any case. This reads every action, so it takes time in proportion to them. */
export async function findValue({ db }: Store, search: Search): Promise<Targets> {
  const wanted = folded(search.value)
  if (wanted === '') throw new YesonceError('invalid_request', 'The value is empty.')
  const words = new RegExp(
    `(?<![\\p{L}\\p{N}])${wanted.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&')}(?![\\p{L}\\p{N}])`,
    'u',
  )
  const mentions = (value: unknown): boolean =>
    wordsIn(value).some(
      (text) => words.test(folded(text)) || (text.includes('%') && words.test(folded(percentDecode(text)))),
    )
  // Parsing undoes escapes but rounds long numbers, so those are looked for in the text itself.
  const textMentions = (json: string): boolean =>
    mentions(JSON.parse(json)) || (/^\d+$/.test(wanted) && words.test(json))
  const isArgument = (args: Json | undefined): boolean =>
    leavesOf(search.argument === undefined ? args : valueAt(args, search.argument)).some(
      (leaf) => folded(leaf) === wanted,
    )
  const holds = (action: Action): boolean =>
    search.anywhere
      ? mentions(contentOf(action)) || textMentions(action.result ?? 'null')
      : isArgument(action.arguments) || isArgument(action.original_arguments)

  const actions = new Set<string>()
  for await (const action of everyAction(db, search.anywhere === true))
    if (holds(action)) actions.add(action.id)

  // An edit that was edited again is only in the log.
  const entries: number[] = []
  for await (const page of entryPages(
    db,
    await stretchOf(db, {}),
    search.anywhere ? {} : { type: 'action.edited' },
  )) {
    for (const { seq, action_id, content } of page.entries) {
      if (
        content === null ||
        !(search.anywhere ? textMentions(content) : isArgument(JSON.parse(content).arguments))
      )
        continue
      if (action_id === null) entries.push(seq)
      else actions.add(action_id)
    }
  }

  const runs: RunName[] = []
  for await (const { doc, texts } of search.anywhere ? everyRun(db) : []) {
    const { agent, id, user_request, ending }: Run = JSON.parse(doc)
    if (mentions([user_request, ending?.summary]) || texts.some(textMentions)) runs.push({ agent, id })
  }
  return { actions: [...actions].sort(), runs, entries }
}

function contentOf(action: Action): unknown[] {
  const messages = [...action.decisions, action.settlement].map((said) => said?.message)
  return [action.arguments, action.original_arguments, action.context, action.ending, messages]
}

/** Keys count, since an address may be one. */
function wordsIn(value: unknown): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)]
  if (typeof value !== 'object' || value === null) return []
  return (Array.isArray(value) ? value : Object.entries(value)).flatMap(wordsIn)
}
