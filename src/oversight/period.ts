import { duration } from '../config/values.ts'
import { YesonceError } from '../contract/errors.ts'
import { type PeriodQuery, periodQuerySchema } from '../contract/oversight.ts'
import { timeText } from '../core/time.ts'
import { periodOf } from '../gateway/audit/period.ts'
import type { Span } from '../store/oversight/history.ts'

export const DAY = 86_400_000

export const dateText = (time: number): string => timeText(time).slice(0, 10)

/** Without `since`, the span is the `days` before its end. It ends now at the latest. */
export function spanOf(query: PeriodQuery, now: number, days = 30): Span {
  const [fault] = periodQuerySchema.safeParse(query).error?.issues ?? []
  if (fault) throw new YesonceError('invalid_request', `${fault.path.join('.')}: ${fault.message}.`)
  const moment = (text?: string): string | undefined => {
    if (text === undefined || text.includes('-')) return text
    return timeText(Math.max(0, now - (duration.safeParse(text).data ?? now)))
  }
  const period = periodOf({ since: moment(query.since), until: moment(query.until) })
  // Another node's clock, and so its newest ids, may be a little ahead of this one's.
  const until = Math.min(period.until ?? Number.POSITIVE_INFINITY, now + 1000)
  return { since: Math.min(period.since ?? until - days * DAY, until), until }
}

/** A UTC month, named `YYYY-MM`, or `last` for the one that ended last. */
export function monthOf(name: string, now: number): Span & { month: string } {
  const current = dateText(now).slice(0, 7)
  const month = name === 'last' ? dateText(Date.parse(current) - 1).slice(0, 7) : name
  if (!/^2\d{3}-(0[1-9]|1[0-2])$/.test(month)) {
    throw new YesonceError('invalid_request', `Expected a month such as ${current}, or "last".`)
  }
  if (month > current) throw new YesonceError('invalid_request', `${month} has not begun.`)
  const since = Date.parse(month)
  return { month, since, until: Date.parse(dateText(since + 32 * DAY).slice(0, 7)) }
}
