import { unknown } from '../../config/problems.ts'
import { YesonceError } from '../../contract/errors.ts'
import type { Away, AwayRequest } from '../../contract/notify.ts'
import type { Person, PersonCaller } from '../../core/people.ts'
import { timeText } from '../../core/time.ts'
import type { Records } from '../../gateway/gateway.ts'
import { directoryAt, settingsUnder } from '../../gateway/settings.ts'
import { NOBODY, wakeRoutesOf } from '../../store/notify/routes.ts'
import type { Settings } from '../../store/settings.ts'

const PREFIX = 'away:'
const MOST_DELEGATES = 500

interface Absence {
  until: number | null
  delegate: string | null
}

/** Each person who is away now, with their delegate. */
export function awayAt(settings: Settings, now: number): Map<string, string | null> {
  const current = settingsUnder<Absence>(settings, PREFIX).filter(
    ([, { until }]) => until === null || now < until,
  )
  return new Map(current.map(([name, { delegate }]) => [name, delegate]))
}

export function readAway({ store, loaded }: Records, caller: PersonCaller): Away {
  const { settings } = store
  const away = awayAt(settings, store.now())
  const own = away.has(caller.name) ? (settings.values.get(PREFIX + caller.name) as Absence) : undefined
  const sharesRole = ({ roles }: Person): number => Number(roles.some((role) => caller.roles.includes(role)))
  return {
    away: own ? { until: own.until === null ? null : timeText(own.until), delegate: own.delegate } : null,
    delegates: [...directoryAt(loaded, settings, store.now()).values()]
      .filter(({ name, suspended }) => name !== caller.name && !suspended)
      .sort((a, b) => sharesRole(b) - sharesRole(a))
      .slice(0, MOST_DELEGATES)
      .map(({ name }) => name),
    standing_in_for: [...away].filter(([, delegate]) => delegate === caller.name).map(([name]) => name),
  }
}

export async function goAway(records: Records, caller: PersonCaller, request: AwayRequest): Promise<Away> {
  const { name } = caller
  const { delegate = null } = request
  const until = request.until === undefined ? null : Date.parse(request.until)
  const invalid = (detail: string): YesonceError => new YesonceError('invalid_request', detail)
  await records.store.write(async (tx) => {
    if (until !== null && until <= tx.now) throw invalid('"until" has passed. Give a later time, or none.')
    if (delegate === name) throw invalid('You cannot stand in for yourself. Name someone else, or nobody.')
    const directory = directoryAt(records.loaded, tx.settings, tx.now)
    if (delegate !== null && !directory.has(delegate))
      throw invalid(unknown('delegate', delegate, directory.keys()))
    if (delegate !== null && directory.get(delegate)?.suspended)
      throw invalid(`${delegate} is suspended. Name someone else, or nobody.`)
    tx.putSetting(PREFIX + name, { until, delegate })
    tx.log({ type: 'person.away', actor: name, facts: { until: until && timeText(until), delegate } })
    await wakeRoutesOf(await tx.sql(), name, tx.now)
  })
  return readAway(records, caller)
}

export async function comeBack(records: Records, caller: PersonCaller): Promise<Away> {
  await records.store.write(async (tx) => {
    if (!tx.settings.values.has(PREFIX + caller.name)) return
    tx.putSetting(PREFIX + caller.name, undefined)
    tx.log({ type: 'person.back', actor: caller.name })
    await wakeRoutesOf(await tx.sql(), NOBODY, tx.now)
  })
  return readAway(records, caller)
}
