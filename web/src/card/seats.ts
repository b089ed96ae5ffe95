import type { OpenSeat } from '../../../src/contract/inbox/card.ts'
import { formatList } from '../lib/format.ts'

const NAMED = 5

/** `2 people in finance (ines, omar) and dana`. */
export function describeSeats(seats: readonly OpenSeat[]): string {
  return formatList(
    seats.map(({ seat, candidates }) => {
      if ('person' in seat) return seat.person
      const names = [...candidates.slice(0, NAMED), ...(candidates.length > NAMED ? ['…'] : [])].join(', ')
      return `${seat.count} ${seat.count === 1 ? 'person' : 'people'} in ${seat.role}${names && ` (${names})`}`
    }),
  )
}
