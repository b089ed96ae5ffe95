import type { Notice, NoticeKind } from '../../store/notify/tables.ts'
import { matterOf } from '../messages/compose.ts'

const NEVER_FOLDED: readonly NoticeKind[] = ['refresh', 'event', 'plain', 'sign_in']

/** Notices that leave as one message. */
export type Parcel = [Notice, ...Notice[]]

function grouped(notices: readonly Notice[], keyOf: (notice: Notice) => string): Parcel[] {
  const groups = new Map<string, Parcel>()
  for (const notice of notices) {
    const group = groups.get(keyOf(notice))
    if (group) group.push(notice)
    else groups.set(keyOf(notice), [notice])
  }
  return [...groups.values()]
}

/**
 * Sorts notices into lanes, each sent in order. A recipient has one lane. What a flood held back, or an outage
 * piled up beyond `most` messages, is one parcel.
 */
export function lanesOf(notices: readonly Notice[], most: number): Parcel[][] {
  return grouped(notices, ({ kind, id, recipient }) => (kind === 'event' ? id : `to ${recipient}`)).map(
    (lane) => {
      const alone = lane.filter(({ kind }) => NEVER_FOLDED.includes(kind))
      const news = lane.filter(({ kind }) => !NEVER_FOLDED.includes(kind))
      const singles = grouped(
        news.filter(({ folded }) => !folded),
        matterOf,
      )
      const parcels = singles.length > most ? [news] : [...singles, news.filter(({ folded }) => folded)]
      return [
        ...parcels.filter((parcel): parcel is Parcel => parcel.length > 0),
        ...grouped(alone, ({ kind, id, doc }) => (kind === 'refresh' ? (doc as string) : id)),
      ]
    },
  )
}
