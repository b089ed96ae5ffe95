import type { ToolEntry } from '../../../config/tool-schema.ts'
import type { JsonObject } from '../../../contract/json.ts'
import { wordSet, wordsOf } from './names.ts'

export type Risk = ToolEntry['risks'][number]

export interface Proposal {
  approval: ToolEntry['approval']
  risks: Risk[]
  reason: string
}

/** What a tool says of itself. None of it is proof, so a proposal takes effect only once a person confirms it. */
export interface Signs {
  name: string
  arguments: string[]
  /** As MCP's annotations: readOnlyHint, destructiveHint and openWorldHint. */
  hints: JsonObject
}

const READS = wordSet(
  'count describe diff find get inspect list lookup read retrieve search show status view',
)
const DESTROYS = wordSet(`
  cancel clear delete destroy drop erase eval evaluate exec execute kill merge overwrite purge push remove reset
  revoke run terminate truncate wipe write`)
const CHANGES = wordSet(`
  add and apply approve close create deploy disable edit enable grant insert invite mark modify move or pay
  publish rename replace reply rotate save send set start stop submit toggle update upload`)
const VISIBLE = wordSet(`
  comment deploy email invite invoice issue mail message notify post publish pull push release reply send share
  sms tweet`)
const MONEY = wordSet(`
  buy charge checkout coupon credit invoice order pay payment payout price purchase refund sell subscription
  trade transfer withdraw`)
const ACCESS = wordSet(`
  access acl admin collaborator grant invite key login member permission policy revoke role share user`)
const CREDENTIALS = wordSet('credential env login password secret token')
const EGRESS = wordSet('browse browser crawl export fetch forward navigate scrape send upload web webhook')
const DESTINATIONS = wordSet('bcc cc endpoint recipient uri url webhook')

const PHRASES: Record<Risk, string> = {
  irreversible: 'may not be undone',
  visible: 'outsiders may see it',
  money: 'may move money',
  access: 'may change or reveal access',
  egress: 'data may leave',
}

/** Can it be undone? Do outsiders see it? Does it move money or change access? Does data leave? */
export function propose({ name, arguments: names, hints }: Signs): Proposal {
  const words = wordsOf(name)
  const nouns = (list: string[]): string[] => [...list, ...list.map((word) => word.replace(/s$/, ''))]
  const says = (set: ReadonlySet<string>, list = words): boolean => list.some((word) => set.has(word))
  const about = (set: ReadonlySet<string>): boolean => says(set, nouns(words))
  const reads = !says(DESTROYS) && !says(CHANGES) && (hints.readOnlyHint ?? says(READS)) === true
  const isContained = hints.destructiveHint === false && hints.openWorldHint === false

  const answers: Record<Risk, boolean> = {
    irreversible: !reads && (says(DESTROYS) || !isContained),
    visible: !reads && about(VISIBLE),
    money: !reads && about(MONEY),
    access: about(CREDENTIALS) || (!reads && about(ACCESS)),
    egress:
      about(EGRESS) || hints.openWorldHint === true || says(DESTINATIONS, nouns(names.flatMap(wordsOf))),
  }
  const risks = (Object.keys(answers) as Risk[]).filter((risk) => answers[risk])
  if (risks.length === 0) {
    return reads
      ? { approval: 'none', risks, reason: 'Read-only.' }
      : { approval: 'after_call', risks, reason: 'Only adds, and stays inside.' }
  }
  const reason = risks.map((risk) => PHRASES[risk]).join('; ')
  return { approval: 'before_call', risks, reason: `${reason.charAt(0).toUpperCase()}${reason.slice(1)}.` }
}
