import type { ToolEntry } from '../../config/tool-schema.ts'
import type { JsonObject } from '../../contract/json.ts'
import { hashOf, sha256 } from '../../core/hash.ts'
import { valueAt } from '../../core/paths.ts'
import { fold, type Leaf, leavesOf } from './leaves.ts'

export type Watch = NonNullable<ToolEntry['watch']>

/** Argument names, folded, that are watched when a tool's `watch` does not say. */
const USUAL_NAMES: Record<keyof Watch, RegExp> = {
  amount: /^(amount|total|price|sum)(cents|minor|eur|usd|gbp)?$/,
  by: /^(supplier|vendor|payee|merchant|beneficiary)(id|name)?$/,
  recipient: /^(to|cc|bcc|recipients?|email|destination)$/,
  account: /^(iban|account|accountnumber|bankaccount)$/,
}
const MOST_RECIPIENTS = 50

/** A watched value. `hash` stands for it in the history, which holds no text. */
export interface Field {
  path: string
  hash: string
}

/** What is compared between calls of one tool. */
export interface Watched {
  amount: { path: string; value: number } | undefined
  /** Whom the amount and the account belong to. */
  party: Field | undefined
  recipients: Field[]
  /** There are more than `recipients` holds. */
  hasMoreRecipients: boolean
  account: Field | undefined
  /** Amounts compare only within one currency. */
  currency: string
}

function fieldsNamed(args: JsonObject, watch: Watch, role: keyof Watch): Leaf[] {
  const configured = watch[role]
  const paths = configured
    ? [configured]
    : Object.keys(args).filter((key) => USUAL_NAMES[role].test(fold(key)))
  return paths.sort().flatMap((path) => [...leavesOf(valueAt(args, path), path)])
}

/** Case and spacing do not make an address new; punctuation does. */
function toField({ path, value }: Leaf): Field {
  return { path, hash: sha256(String(value).replace(/\s/g, '').toLowerCase()).slice(0, 22) }
}

/** Several leaves, such as a sort code and a number, are one value. */
function joined(leaves: Leaf[], normalise: (text: string) => string): Field | undefined {
  const [first] = leaves
  if (!first) return undefined
  const sorted = leaves.toSorted((a, b) => (a.path < b.path ? -1 : 1))
  return toField({ path: first.path, value: sorted.map(({ value }) => normalise(String(value))).join('|') })
}

export function watchedIn(args: JsonObject, watch: Watch = {}): Watched {
  const amount = fieldsNamed(args, watch, 'amount').find(({ value }) =>
    typeof value === 'number' ? true : /^-?\d{1,15}(\.\d+)?$/.test(value),
  )
  const by = joined(fieldsNamed(args, watch, 'by'), String)
  const account = joined(fieldsNamed(args, watch, 'account'), fold)
  const everyone = fieldsNamed(args, watch, 'recipient').filter(({ value }) => value !== '')
  const named = everyone.slice(0, MOST_RECIPIENTS).map(toField)
  const paid = by ?? account
  return {
    amount: amount && { path: amount.path, value: Number(amount.value) },
    party: by ?? named[0],
    recipients: named.length === 0 && paid ? [paid] : named,
    hasMoreRecipients: everyone.length > named.length,
    account,
    currency: typeof args.currency === 'string' ? fold(args.currency).slice(0, 16) : '',
  }
}

/** The history's keys. They name the watch, so that changing it never compares unlike fields. */
export interface HistoryKeys {
  tool: string
  party: string | undefined
  recipients: string[]
  executed: string
  rejected: string
}

export function historyKeys(
  tool: string,
  args: JsonObject,
  watched: Watched,
  watch: Watch = {},
): HistoryKeys {
  const key = (...parts: unknown[]): string => sha256(JSON.stringify([tool, ...parts])).slice(0, 22)
  const fields = [watch.amount, watch.by, watch.recipient, watch.account]
  const call = hashOf(args)
  return {
    tool: key('tool', fields),
    party: watched.party && key('party', fields, watched.party.hash),
    recipients: watched.recipients.map(({ hash }) => key('recipient', hash)),
    executed: key('executed', call),
    rejected: key('rejected', call),
  }
}
